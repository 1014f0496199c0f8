package dev.baton.node.clickhouse;

import com.google.common.collect.Comparators;
import dev.baton.node.config.TargetSettings.Compression;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.zip.Deflater;
import java.util.zip.GZIPOutputStream;
import net.jpountz.lz4.LZ4Compressor;
import net.jpountz.lz4.LZ4Factory;

/** The bytes of one insert, and how long ago the server last took some of them. */
public final class Upload {
  private static final int SLICE = 64 << 10;
  private static final int SAMPLE = 16 << 10;
  private static final int SAMPLES = 4;
  private static final LZ4Compressor LZ4 = LZ4Factory.fastestInstance().fastCompressor();

  private final List<ByteBuffer> pieces;
  private final CompletableFuture<Boolean> finish;
  private volatile long dueAt = System.nanoTime();
  private volatile long movedAt = dueAt;

  public Upload(List<ByteBuffer> pieces) {
    this(pieces, CompletableFuture.completedFuture(true));
  }

  /**
   * @param finish whether to send the last byte. Without it the last row is malformed, so the
   *     server stores none
   */
  public Upload(List<ByteBuffer> pieces, CompletableFuture<Boolean> finish) {
    this.pieces = pieces;
    this.finish = finish.whenComplete((whole, never) -> dueAt = System.nanoTime());
  }

  /** Waiting to be finished is no stall. */
  public Duration stalledFor() {
    return Comparators.min(age(), Duration.ofNanos(System.nanoTime() - movedAt));
  }

  /** How long ago it was told to finish. */
  public Duration age() {
    return finish.isDone() ? Duration.ofNanos(System.nanoTime() - dueAt) : Duration.ZERO;
  }

  public boolean isCancelled() {
    return !finish.getNow(true);
  }

  /** Rows that LZ4 hardly shrinks are also those that it is slowest on, at both ends. */
  Compression choose(Compression wanted) {
    if (wanted != Compression.AUTO) {
      return wanted;
    }
    long plain = 0;
    long packed = 0;
    for (int i = pieces.size() - 1; i >= 0; i -= 1 + pieces.size() / SAMPLES) {
      ByteBuffer piece = pieces.get(i);
      int length = Math.min(SAMPLE, piece.remaining());
      plain += length;
      packed += LZ4.compress(piece.array(), piece.arrayOffset() + piece.position(), length).length;
    }
    return packed < plain * 2 / 3 ? Compression.LZ4 : Compression.NONE;
  }

  /** Writes {@code head}, then the rows. Applies gzip itself; the client applies the others. */
  void writeTo(OutputStream out, byte[] head, Compression compression) throws IOException {
    if (compression != Compression.GZIP) {
      writeTo(out, head);
      return;
    }
    try (OutputStream gzip =
        new GZIPOutputStream(out, SLICE) {
          {
            def.setLevel(Deflater.BEST_SPEED);
          }
        }) {
      writeTo(gzip, head);
    }
  }

  private void writeTo(OutputStream out, byte[] head) throws IOException {
    out.write(head);
    long left = pieces.stream().mapToLong(ByteBuffer::remaining).sum();
    for (ByteBuffer piece : pieces) {
      for (int at = piece.position(); at < piece.limit(); ) {
        if (left == 1 && !finish.join()) {
          // After an exception the client would drop what it has yet to compress, and end the body
          // in good order. That may be just after a row.
          return;
        }
        int length = (int) Math.min(Math.min(SLICE, piece.limit() - at), Math.max(1, left - 1));
        out.write(piece.array(), piece.arrayOffset() + at, length);
        at += length;
        left -= length;
        movedAt = System.nanoTime();
      }
    }
  }
}
