/** Threads and hashes. Uses nothing of the node's. */
package dev.baton.node.util;
