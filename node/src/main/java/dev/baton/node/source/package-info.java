/**
 * MySQL: its servers, their GTID sets, and the binlog as raw events. Only BinlogReader touches
 * Debezium. May use config.
 */
package dev.baton.node.source;
