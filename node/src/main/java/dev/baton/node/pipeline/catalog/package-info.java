/**
 * Makes every change of the catalog: tables are added, altered and halted, and snapshots start and
 * end. May use config, schema, codec, catalog, mysql.sql, targets, clickhouse.*, pipeline,
 * pipeline.backlog, pipeline.commit and source.
 */
package dev.baton.node.pipeline.catalog;
