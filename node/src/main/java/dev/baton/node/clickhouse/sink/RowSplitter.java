package dev.baton.node.clickhouse.sink;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.Lists;
import com.google.common.primitives.Bytes;
import dev.baton.node.targets.Layout;
import dev.baton.node.targets.Rows;
import dev.baton.node.targets.Sharding;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.zip.CRC32;

/** Divides encoded rows among the shards, by the hash of {@link ShardSql}. For one thread. */
public final class RowSplitter {
  private static final Pattern FIXED =
      Pattern.compile(
          "(U?Int|Float|Date)(8|16|32|64)|Decimal\\((\\d+), (\\d+)\\)|DateTime64\\(([0-6]), '[^']*'\\)");

  /** The version and the flag that end each row. */
  private static final int TRAILER = Long.BYTES + 1;

  private static final int MICROS = 6;

  /**
   * How a column is sent.
   *
   * @param bytes 0 for a string
   * @param scale a decimal's, or by how many digits a time falls short of microseconds, negated
   */
  private record Field(boolean nullable, int bytes, boolean signed, int scale) {}

  private final Field[] fields;
  private final int[] hashed;
  private final int[] bounds;
  private final int[] starts;
  private final CRC32 hash = new CRC32();
  private final byte[] digits = new byte[21];

  private RowSplitter(List<Field> fields, int[] hashed, List<Integer> bounds) {
    this.fields = fields.toArray(Field[]::new);
    this.hashed = hashed;
    this.bounds = bounds.stream().mapToInt(it -> it).toArray();
    this.starts = new int[fields.size()];
  }

  /**
   * By shard, the rows that it is sent; a shard that gets none is left out. Where only ClickHouse
   * can tell a row's shard, each is sent all, and its insert picks its own.
   */
  public static SortedMap<Integer, Rows> split(Rows rows) {
    SortedMap<Integer, Rows> parts = new TreeMap<>();
    List<Integer> weights = rows.layout().sharding().map(Sharding::weights).orElse(List.of(1));
    IntStream.range(0, weights.size())
        .filter(at -> weights.get(at) > 0)
        .forEach(at -> parts.put(at + 1, rows));
    return parts.size() == 1 ? parts : of(rows.layout()).map(it -> it.divide(rows)).orElse(parts);
  }

  /** Whether a shard may be sent rows that are not its own. */
  static boolean leavesToServers(Layout layout) {
    return layout.sharding().isPresent() && of(layout).isEmpty();
  }

  private static Optional<RowSplitter> of(Layout layout) {
    Sharding sharding = layout.sharding().orElseThrow();
    List<Field> fields = layout.types().stream().flatMap(type -> field(type).stream()).toList();
    int[] hashed = sharding.columns().stream().mapToInt(layout.columns()::indexOf).toArray();
    boolean asSent =
        IntStream.range(0, hashed.length)
            .allMatch(
                at -> {
                  Sharding.Form form = Sharding.Form.of(sharding.types().get(at));
                  return form != Sharding.Form.OTHER
                      && form == Sharding.Form.of(layout.types().get(hashed[at]))
                      && !layout.kept().containsKey(sharding.columns().get(at));
                });
    return asSent && fields.size() == layout.types().size()
        ? Optional.of(new RowSplitter(fields, hashed, sharding.bounds()))
        : Optional.empty();
  }

  private static Optional<Field> field(String type) {
    boolean nullable = type.matches("(LowCardinality\\()?Nullable\\(.*");
    String plain = Sharding.plain(type);
    Matcher fixed = FIXED.matcher(plain);
    if (!fixed.matches()) {
      return Optional.of(new Field(nullable, 0, false, 0)).filter(it -> plain.equals("String"));
    } else if (fixed.group(1) != null) {
      return Optional.of(
          new Field(
              nullable, Integer.parseInt(fixed.group(2)) / Byte.SIZE, !plain.startsWith("U"), 0));
    } else if (fixed.group(3) == null) {
      return Optional.of(
          new Field(nullable, Long.BYTES, true, Integer.parseInt(fixed.group(5)) - MICROS));
    }
    int precision = Integer.parseInt(fixed.group(3));
    return Optional.of(
        new Field(
            nullable,
            precision <= 9 ? 4 : precision <= 18 ? 8 : precision <= 38 ? 16 : 32,
            true,
            Integer.parseInt(fixed.group(4))));
  }

  /** A shard's pieces are copied as they are read, so that a block is not held twice. */
  private SortedMap<Integer, Rows> divide(Rows rows) {
    int[] ends = new int[rows.count()];
    int[] shards = new int[rows.count()];
    int[] counts = new int[bounds.length];
    List<Piece> pieces = new ArrayList<>();
    int row = 0;
    for (ByteBuffer piece : rows.pieces()) {
      int first = row;
      int start = piece.arrayOffset() + piece.position();
      for (int at = start; at < start + piece.remaining(); row++) {
        at = ends[row] = pass(piece.array(), at);
        shards[row] = shard(piece.array());
        counts[shards[row]]++;
      }
      pieces.add(new Piece(piece.array(), start, first, row));
    }
    SortedMap<Integer, Rows> parts = new TreeMap<>();
    IntStream.range(0, counts.length)
        .filter(shard -> counts[shard] > 0)
        .forEach(
            shard ->
                parts.put(
                    shard + 1,
                    new Rows(
                        rows.source(),
                        rows.layout(),
                        Lists.transform(pieces, piece -> piece.copy(ends, shards, shard)),
                        counts[shard])));
    return parts;
  }

  /** The rows from {@code first} up to {@code last}, which begin at {@code start}. */
  @SuppressWarnings("ArrayRecordComponent") // It is never compared.
  private record Piece(byte[] bytes, int start, int first, int last) {
    ByteBuffer copy(int[] ends, int[] shards, int shard) {
      int size = 0;
      for (int row = first, at = start; row < last; at = ends[row++]) {
        size += shards[row] == shard ? ends[row] - at : 0;
      }
      ByteBuffer own = ByteBuffer.allocate(size);
      for (int row = first, at = start; row < last; at = ends[row++]) {
        if (shards[row] == shard) {
          own.put(bytes, at, ends[row] - at);
        }
      }
      return own.flip();
    }
  }

  /**
   * Notes where each value of the row at {@code at} starts, or -1 for NULL, and gives the row's
   * end.
   */
  private int pass(byte[] bytes, int from) {
    int at = from;
    for (int column = 0; column < fields.length; column++) {
      Field field = fields[column];
      if (field.nullable() && bytes[at++] != 0) {
        starts[column] = -1;
      } else {
        starts[column] = at;
        at = field.bytes() > 0 ? at + field.bytes() : afterLength(bytes, at) + length(bytes, at);
      }
    }
    return at + TRAILER;
  }

  /** Of the row that was passed last, from 0. */
  private int shard(byte[] bytes) {
    hash.reset();
    for (int column : hashed) {
      int at = starts[column];
      if (at >= 0 && fields[column].bytes() == 0) {
        hash.update(bytes, afterLength(bytes, at), length(bytes, at));
      } else if (at >= 0) {
        addNumber(fields[column], bytes, at);
      }
      hash.update(',');
    }
    long slot = hash.getValue() % bounds[bounds.length - 1];
    int shard = 0;
    while (bounds[shard] <= slot) {
      shard++;
    }
    return shard;
  }

  private void addNumber(Field field, byte[] bytes, int at) {
    long value = field.signed() ? bytes[at + field.bytes() - 1] >> 7 : 0;
    for (int i = Math.min(field.bytes(), Long.BYTES) - 1; i >= 0; i--) {
      value = value << Byte.SIZE | (bytes[at + i] & 0xff);
    }
    if (field.scale() == 0 && field.bytes() <= Long.BYTES && value >= 0) {
      int start = digits.length;
      do {
        digits[--start] = (byte) ('0' + value % 10);
        value /= 10;
      } while (value > 0);
      hash.update(digits, start, digits.length - start);
      return;
    }
    byte[] bigEndian = Arrays.copyOfRange(bytes, at, at + field.bytes());
    Bytes.reverse(bigEndian);
    BigInteger unscaled = field.signed() ? new BigInteger(bigEndian) : new BigInteger(1, bigEndian);
    hash.update(
        new BigDecimal(unscaled, field.scale())
            .stripTrailingZeros()
            .toPlainString()
            .getBytes(UTF_8));
  }

  private static int length(byte[] bytes, int from) {
    int length = 0;
    for (int at = afterLength(bytes, from) - 1; at >= from; at--) {
      length = length << 7 | (bytes[at] & 0x7f);
    }
    return length;
  }

  private static int afterLength(byte[] bytes, int from) {
    int at = from;
    while (bytes[at] < 0) {
      at++;
    }
    return at + 1;
  }
}
