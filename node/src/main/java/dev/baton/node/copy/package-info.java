/**
 * Loads a table's existing rows in key ranges, beside the stream. May use catalog and store, and
 * all that they use.
 */
package dev.baton.node.copy;
