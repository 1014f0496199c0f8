/**
 * The target tables: creating and judging them, and inserting RowBinary into them. May use
 * clickhouse, schema and types.
 */
package dev.baton.node.sink;
