/**
 * The commands that start their own servers.
 *
 * <p>Uses the packages that hold those commands.
 */
package dev.baton.chaos.cli;
