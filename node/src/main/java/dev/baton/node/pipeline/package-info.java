/**
 * The leader's way from the binlog to the coordinator. This package holds what its stages share.
 * May use config, catalog, targets, clickhouse, clickhouse.ddl, clickhouse.store and source.
 */
package dev.baton.node.pipeline;
