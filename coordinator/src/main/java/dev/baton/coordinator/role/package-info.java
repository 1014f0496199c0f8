/**
 * The state machine of a node: follower, candidate, leader. May use every other package of this
 * module.
 */
package dev.baton.coordinator.role;
