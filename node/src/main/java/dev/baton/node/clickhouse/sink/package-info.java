/**
 * Inserts RowBinary into the targets, and tells what they hold: their markers and versions. May use
 * config, schema, codec, targets and clickhouse.
 */
package dev.baton.node.clickhouse.sink;
