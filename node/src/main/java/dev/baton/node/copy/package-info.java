/**
 * Loads a table's existing rows in key ranges, beside the stream. May use source, schema, types,
 * catalog, sink and store.
 */
package dev.baton.node.copy;
