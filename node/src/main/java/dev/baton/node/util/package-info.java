/** Threads, hashes and the heap. Uses nothing of the node's. */
package dev.baton.node.util;
