/**
 * Child processes, ports and folders that never outlive the command that made them.
 *
 * <p>Uses no other package of Baton's.
 */
package dev.baton.chaos.process;
