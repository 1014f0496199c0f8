package dev.baton.node.clickhouse.sink;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.hash.Hashing;
import com.google.common.primitives.Bytes;
import com.google.common.primitives.Longs;
import dev.baton.coordinator.table.TableId;
import dev.baton.node.targets.Layout;
import dev.baton.node.targets.Mapping;
import dev.baton.node.targets.Marker;
import dev.baton.node.targets.Rows;
import dev.baton.node.targets.Sharding;
import java.io.ByteArrayOutputStream;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;

class RowSplitterTest {
  private static final TableId TABLE = new TableId("shop", "orders");
  private static final List<Integer> WEIGHTS = List.of(1, 0, 3);

  @Test
  void eachRowGoesOnceAndInOrderToTheShardOfItsKeysText() {
    SplittableRandom random = new SplittableRandom(1);
    Map<Integer, ByteArrayOutputStream> due = new TreeMap<>();
    List<ByteBuffer> pieces = new ArrayList<>();
    for (int n = 0; n < 2000; n++) {
      long cents = random.nextLong() >> random.nextInt(4, 64);
      String name = "é".repeat(random.nextInt(60));
      byte[] row = row(random.nextBoolean() ? -1 : random.nextInt(1000), cents, name);
      String text =
          BigDecimal.valueOf(cents, 2).stripTrailingZeros().toPlainString() + "," + name + ",";
      int shard = Hashing.crc32().hashString(text, UTF_8).padToLong() % 4 == 0 ? 1 : 3;
      due.computeIfAbsent(shard, unused -> new ByteArrayOutputStream()).writeBytes(row);
      // A piece need not start its array.
      pieces.add(ByteBuffer.wrap(Bytes.concat(new byte[3], row), 3, row.length));
    }

    Map<Integer, Rows> parts =
        RowSplitter.split(new Rows(TABLE, layout("Decimal(18, 2)"), pieces, pieces.size()));

    assertThat(parts).containsOnlyKeys(1, 3);
    assertThat(parts.values().stream().mapToInt(Rows::count).sum()).isEqualTo(2000);
    parts.forEach(
        (shard, rows) -> {
          ByteBuffer all = ByteBuffer.allocate((int) rows.size());
          rows.pieces().forEach(all::put);
          assertThat(all.array()).isEqualTo(due.get(shard).toByteArray());
        });
  }

  @Test
  void aKeyWhoseTextOnlyClickHouseKnowsGoesToEveryShardWithAWeight() {
    byte[] row = row(-1, 1, "a");
    Rows rows = new Rows(TABLE, layout("Float64"), row, row.length, 1);
    assertThat(RowSplitter.split(rows)).isEqualTo(Map.of(1, rows, 3, rows));
    assertThat(RowSplitter.leavesToServers(rows.layout())).isTrue();
  }

  private static Layout layout(String amountType) {
    List<String> key = List.of("amount", "name");
    return new Layout(
            TABLE,
            List.of("note", "amount", "name"),
            List.of("Nullable(String)", amountType, "String"),
            key,
            "_version",
            "is_deleted",
            Marker.NONE)
        .with(Mapping.PLAIN.on(new Sharding(WEIGHTS, key, List.of(amountType, "String"))));
  }

  /** {@code noteLength} is -1 for NULL. */
  private static byte[] row(int noteLength, long amount, String name) {
    byte[] note =
        noteLength < 0 ? new byte[] {1} : Bytes.concat(new byte[1], string("x".repeat(noteLength)));
    return Bytes.concat(
        note, Longs.toByteArray(Long.reverseBytes(amount)), string(name), new byte[Long.BYTES + 1]);
  }

  private static byte[] string(String text) {
    byte[] bytes = text.getBytes(UTF_8);
    int length = bytes.length;
    return Bytes.concat(
        length < 128
            ? new byte[] {(byte) length}
            : new byte[] {(byte) (length | 0x80), (byte) (length >> 7)},
        bytes);
  }
}
