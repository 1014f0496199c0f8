package dev.baton.coordinator.commit;

/**
 * How much a leader has under way.
 *
 * @param batches recorded but not committed
 * @param inserts sent but not answered
 */
public record Limits(int batches, int inserts) {}
