/**
 * Reads the targets for verification: their rows' hashes, the parts that they lost, and the views
 * that would miscount. May use config, schema, codec, catalog, targets, checksum and clickhouse.*.
 */
package dev.baton.node.clickhouse.verify;
