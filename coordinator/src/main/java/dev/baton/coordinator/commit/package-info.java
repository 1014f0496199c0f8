/**
 * What a leader does: record a batch, insert its blocks, commit it. May use the ledger, io and
 * problem packages. A block's content is opaque here.
 */
package dev.baton.coordinator.commit;
