package dev.baton.node.config;

/** Reads the sizes of batches and queues, and fits them into the heap. */
final class BufferKeys {
  private static final long MIB = 1 << 20;
  private static final long MIN_BYTES = 1024;

  /** A block exists up to three times: as it grows, as it is sealed, and compressed. */
  private static final int COPIES_OF_A_BLOCK = 3;

  private BufferKeys() {}

  static CopySettings copy(Values values) {
    return new CopySettings(
        values.integer(Key.COPY_THREADS, 1, 64),
        values.number(Key.CHUNK_ROWS, 1, Integer.MAX_VALUE),
        values.number(Key.FETCH_ROWS, 0, Integer.MAX_VALUE).filter(rows -> rows > 0),
        values.number(Key.COPY_RATE, 0, Integer.MAX_VALUE).filter(rows -> rows > 0));
  }

  static BufferSettings buffer(Values values, CopySettings copy, long heap) {
    int inFlight = values.integer(Key.IN_FLIGHT_BATCHES, 1, 16);
    long share = heap / 32;
    long batch =
        values.number(Key.BUFFER_BYTES, MIN_BYTES, 1L << 30).orElse(Math.min(16 * MIB, share));
    long queue =
        values
            .number(Key.READ_QUEUE_BYTES, MIN_BYTES, 1L << 40)
            .orElse(Math.min(32 * MIB, 2 * share));

    // 72% of the heap, which is what the defaults add up to at most.
    long room = 23 * share;
    long blocks = COPIES_OF_A_BLOCK * (inFlight + 1L + copy.threads());
    if (queue + blocks * batch > room) {
      // Each side keeps its default part of the room, so that only the one that asks too much pays.
      long queueFits = Math.min(queue, Math.max(2 * share, room - blocks * batch));
      long batchFits = Math.min(batch, (room - queueFits) / blocks);
      queue = lower(values, Key.READ_QUEUE_BYTES, queue, queueFits, heap);
      batch = lower(values, Key.BUFFER_BYTES, batch, batchFits, heap);
    }
    return new BufferSettings(
        values.integer(Key.BUFFER_RECORDS, 1, Integer.MAX_VALUE),
        (int) batch,
        values.millis(Key.FLUSH_TIME, 1),
        values.integer(Key.HAND_OVER_EVENTS, 1, 1 << 20),
        values.integer(Key.READ_QUEUE_EVENTS, 1, Integer.MAX_VALUE),
        queue,
        values.integer(Key.ENCODED_ROWS, 1, Integer.MAX_VALUE),
        inFlight);
  }

  private static long lower(Values values, Key key, long asked, long fits, long heap) {
    if (fits < asked) {
      values
          .findings()
          .warn(
              "%s is lowered from %s to %s to fit a heap of %s MiB. To keep it, raise -Xmx in BATON_OPTS."
                  .formatted(key, asked, fits, heap / MIB));
    }
    return fits;
  }
}
