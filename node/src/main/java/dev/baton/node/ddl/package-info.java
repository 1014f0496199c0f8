/**
 * The shape of the targets: plans the statements that make them fit their sources, and runs them so
 * that a late or repeated one does nothing. May use clickhouse, sink, schema and types.
 */
package dev.baton.node.ddl;
