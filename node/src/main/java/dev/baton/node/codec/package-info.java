/**
 * Turns MySQL's values, from raw binlog events or a snapshot's result sets, into ClickHouse's
 * RowBinary. May use config, schema and mysql.sql.
 */
package dev.baton.node.codec;
