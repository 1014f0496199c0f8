/**
 * Reaching ClickHouse: quoting, requests, what an error means, and the health of each address. May
 * use config and the coordinator's io and problem packages.
 */
package dev.baton.node.clickhouse;
