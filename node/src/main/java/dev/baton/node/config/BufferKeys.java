package dev.baton.node.config;

import dev.baton.node.util.Heap;
import java.time.Duration;
import java.util.Optional;

/** Reads the sizes of batches and queues, and fits them into the heap. */
final class BufferKeys {
  private static final long MIB = 1 << 20;
  private static final long MIN_BYTES = 1024;

  /** Of the heap, for each of several sources. */
  private static final long LEAST_SHARE = 16 * MIB;

  /** Larger blocks take more memory, and smaller ones have ClickHouse merge more. */
  private static final long TABLE_BYTES = 40 * MIB;

  /** So few that events are encoded before a young collection has to copy them twice. */
  private static final long READ_QUEUE_BYTES = 4 * MIB;

  /** One is inserted, one is recorded and waits, and one is encoded. */
  private static final int FULL_BATCHES = 3;

  /** A snapshot's block may exist three times: before it grows, after, and as the one before. */
  private static final int COPIES_OF_A_BLOCK = 3;

  private static final long FLUSH_MILLIS = 250;

  /** So that a target which all sources share gets no more than eight parts a second. */
  private static final long FLUSH_MILLIS_PER_SOURCE = 125;

  private BufferKeys() {}

  static SnapshotSettings snapshot(Values values) {
    return new SnapshotSettings(
        values.integer(Key.SNAPSHOT_THREADS, 1, 64),
        values.number(Key.CHUNK_ROWS, 1, Integer.MAX_VALUE),
        values.number(Key.FETCH_ROWS, 0, Integer.MAX_VALUE).filter(rows -> rows > 0),
        values.number(Key.SNAPSHOT_RATE, 0, Integer.MAX_VALUE).filter(rows -> rows > 0));
  }

  static BufferSettings buffer(Values values, SnapshotSettings snapshot, Heap heap) {
    if (heap.sources() > 1 && heap.bytes() < LEAST_SHARE) {
      throw new ConfigurationException(
          "%s sources need a heap of %s MiB, and this one has %s MiB. Raise -Xmx in BATON_OPTS, or split them among clusters with targets of their own."
              .formatted(heap.sources(), heap.sources() * LEAST_SHARE / MIB, heap.whole() / MIB));
    }
    int inFlight = values.integer(Key.IN_FLIGHT_BATCHES, 1, 16);
    long ownBatch = heap.batch();
    long ownQueue = heap.readQueue();
    // For the connector 0 is no limit.
    Optional<Long> given =
        ConnectorKeys.areUsed(values) && values.text(Key.BUFFER_BYTES).equals("0")
            ? Optional.empty()
            : values.number(Key.BUFFER_BYTES, MIN_BYTES, 1L << 30);
    long batch = given.orElse(Math.min(256 * MIB, ownBatch));
    // For Debezium 0 is no limit, which no heap has.
    Optional<Long> givenQueue =
        values
            .number(Key.READ_QUEUE_BYTES, 0, 1L << 40)
            .filter(bytes -> bytes > 0)
            .map(bytes -> Math.max(MIN_BYTES, bytes));
    long queue = givenQueue.orElse(Math.min(32 * MIB, ownQueue));
    long room = heap.stream();
    if (queue + FULL_BATCHES * batch > room) {
      // Each side keeps its default part of the room, so that only the one that asks too much pays.
      long queueFits = Math.min(queue, Math.max(ownQueue, room - FULL_BATCHES * batch));
      long batchFits = Math.min(batch, (room - queueFits) / FULL_BATCHES);
      queue = lower(values, Key.READ_QUEUE_BYTES, queue, queueFits, heap);
      batch = lower(values, Key.BUFFER_BYTES, batch, batchFits, heap);
    }
    return new BufferSettings(
        values.integer(Key.BUFFER_RECORDS, 1, Integer.MAX_VALUE),
        (int) batch,
        (int) (given.isPresent() ? batch : Math.min(batch, TABLE_BYTES)),
        Duration.ofMillis(
            values
                .number(Key.FLUSH_TIME, 1, Integer.MAX_VALUE)
                .orElse(Math.max(FLUSH_MILLIS, FLUSH_MILLIS_PER_SOURCE * heap.sources()))),
        values.integer(Key.HAND_OVER_EVENTS, 1, 1 << 20),
        values.integer(Key.READ_QUEUE_EVENTS, 1, Integer.MAX_VALUE),
        givenQueue.isPresent() ? queue : Math.min(queue, READ_QUEUE_BYTES),
        queue,
        values.integer(Key.ENCODED_ROWS, 1, Integer.MAX_VALUE),
        // Small batches may all be in flight, with one that waits.
        Math.min(batch * (inFlight + 1), (FULL_BATCHES - 1) * Math.max(batch, ownBatch)),
        inFlight,
        (int)
            Math.min(
                Math.min(batch, 16 * MIB),
                heap.snapshots() / COPIES_OF_A_BLOCK / Math.max(2, snapshot.threads())),
        heap);
  }

  private static long lower(Values values, Key key, long asked, long fits, Heap heap) {
    if (fits < asked) {
      values
          .findings()
          .warn(
              "%s is lowered from %s to %s to fit a heap of %s MiB. To keep it, raise -Xmx in BATON_OPTS."
                  .formatted(key, asked, fits, heap.whole() / MIB));
    }
    return fits;
  }
}
