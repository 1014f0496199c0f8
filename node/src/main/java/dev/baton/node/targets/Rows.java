package dev.baton.node.targets;

import dev.baton.coordinator.ledger.Digest;
import dev.baton.coordinator.table.TableId;
import dev.baton.node.util.Hashes;
import java.nio.ByteBuffer;
import java.util.List;

/**
 * Encoded rows of one table or {@link Tenant#queue}, in pieces of arrays that do not change until
 * it is committed.
 */
public record Rows(TableId source, Layout layout, List<ByteBuffer> pieces, int count) {
  /** The first {@code length} bytes of one array. */
  public Rows(TableId source, Layout layout, byte[] bytes, int length, int count) {
    this(source, layout, List.of(ByteBuffer.wrap(bytes, 0, length)), count);
  }

  public long size() {
    return pieces.stream().mapToLong(ByteBuffer::remaining).sum();
  }

  /**
   * That of one part of a block. Several parts may go to one merged target, which would drop all
   * but the first.
   */
  public String token(String ofBlock, long part) {
    return Tenant.isQueue(source) ? ofBlock + "/" + part : ofBlock;
  }

  /** Of a block that has these parts. */
  public static Digest digest(List<Rows> parts) {
    return new Digest(
        parts.stream()
            .map(rows -> Hashes.of(rows.pieces))
            .reduce((one, other) -> Hashes.of(one + other))
            .orElseThrow());
  }
}
