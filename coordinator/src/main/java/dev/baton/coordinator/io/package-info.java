/**
 * Time, the protocol's thread, the choice of replica, and requests that are repeated until their
 * outcome is known. May use the problem package.
 */
package dev.baton.coordinator.io;
