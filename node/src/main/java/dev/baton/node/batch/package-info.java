/**
 * The leader's feed: turns binlog events into batches, and makes every change of the catalog. May
 * use source, schema, types, catalog, sink and store.
 */
package dev.baton.node.batch;
