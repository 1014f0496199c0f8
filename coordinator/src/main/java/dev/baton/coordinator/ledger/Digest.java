package dev.baton.coordinator.ledger;

/** A hash of a block's bytes. */
public record Digest(String hex) {}
