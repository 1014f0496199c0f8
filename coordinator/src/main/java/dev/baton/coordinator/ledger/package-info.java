/**
 * The ledger as an immutable value, its transitions, and the port to where it is stored. May use
 * the problem and io packages, and node ids.
 */
package dev.baton.coordinator.ledger;
