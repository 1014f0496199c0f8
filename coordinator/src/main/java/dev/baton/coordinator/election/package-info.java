/**
 * Picks the node that should try to lead, and lists the live ones, through Keeper or a row in
 * ClickHouse. It is eager and may be wrong, since safety rests on the ledger's epoch. The only
 * package that uses Curator.
 */
package dev.baton.coordinator.election;
