/**
 * The leader's feed: turns binlog events into batches, and makes every change of the catalog. May
 * use catalog and store, and all that they use.
 */
package dev.baton.node.batch;
