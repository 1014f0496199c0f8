/**
 * What Altinity's sink connector leaves behind: its offset, and its ways with values. It reads
 * them, and takes over from them. May use batch, and all that batch may.
 */
package dev.baton.node.altinity;
