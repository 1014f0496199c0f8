/**
 * Inserts RowBinary into the target tables, and tells what they hold: their markers and versions.
 * May use clickhouse, schema and types.
 */
package dev.baton.node.sink;
