/**
 * Times Baton beside the servers' own tools and stock Debezium.
 *
 * <p>Uses Debezium's public API, {@code cluster}, {@code check}, {@code terminal} and what they
 * use.
 */
package dev.baton.chaos.bench;
