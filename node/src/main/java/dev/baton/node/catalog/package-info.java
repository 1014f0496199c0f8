/**
 * The rules of the stream as an immutable value: which tables are chosen, how each is written, and
 * which copies are owed. May use config, schema, sink and types.
 */
package dev.baton.node.catalog;
