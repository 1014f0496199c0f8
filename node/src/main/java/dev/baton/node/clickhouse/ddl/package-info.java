/**
 * Plans the statements that make the targets fit their sources, and runs them on every replica so
 * that a late or repeated one does nothing. May use config, schema, codec, targets, clickhouse and
 * clickhouse.sink.
 */
package dev.baton.node.clickhouse.ddl;
