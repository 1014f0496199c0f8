/**
 * Baton's own tables in ClickHouse, through JDBC: the ledger, the schema history, copy progress and
 * events. May use clickhouse, catalog and config.
 */
package dev.baton.node.store;
