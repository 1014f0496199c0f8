/**
 * The rules of the stream as an immutable value: which tables are chosen, how each is written, and
 * which copies are owed. May use config, schema, types, source, sink and ddl.
 */
package dev.baton.node.catalog;
