/**
 * Times Baton and stock Debezium on the same binlog.
 *
 * <p>Uses Debezium's public API, {@code cluster}, {@code check}, {@code terminal} and what they
 * use.
 */
package dev.baton.chaos.bench;
