package dev.baton.node.config;

import java.time.Duration;

/**
 * When a batch is cut, and how much may queue between the stages.
 *
 * @param maxRecords {@code buffer.max.records}
 * @param maxBytes {@code buffer.max.bytes}
 * @param flushTime {@code buffer.flush.time.ms}
 * @param handOverEvents {@code max.batch.size}: binlog events that the encoder takes at once
 * @param readQueueEvents {@code max.queue.size}: binlog events read but not encoded
 * @param readQueueBytes {@code max.queue.size.in.bytes}
 * @param encodedRows {@code sink.connector.max.queue.size}: rows encoded but not acknowledged
 * @param maxInFlightBatches {@code max.in.flight.batches}
 */
public record BufferSettings(
    int maxRecords,
    int maxBytes,
    Duration flushTime,
    int handOverEvents,
    int readQueueEvents,
    long readQueueBytes,
    long encodedRows,
    int maxInFlightBatches) {
  /** The bytes encoded but not acknowledged: the batches in flight, and one that waits. */
  public long encodedBytes() {
    return (long) maxBytes * (maxInFlightBatches + 1);
  }
}
