/**
 * Puts a node together, runs its background tasks, and carries out the operators' commands. May use
 * cascade, check, config, schema, catalog, mysql.*, targets, clickhouse.*, pipeline.*, snapshot.*,
 * verify, altinity, monitor, api and source.
 */
package dev.baton.node.server;
