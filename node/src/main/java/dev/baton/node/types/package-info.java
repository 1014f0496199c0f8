/**
 * Turns MySQL values, from raw binlog events or a copy's result sets, into ClickHouse RowBinary.
 * Uses {@code schema} and the coordinator's vocabulary; opens no connection and starts no thread.
 */
package dev.baton.node.types;
