package dev.baton.node.codec;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.baton.node.config.Secret;
import dev.baton.node.schema.Column;
import java.util.HexFormat;
import java.util.List;
import java.util.Set;

/** The columns that are sent as the SHA-256 of a salt and their value, in hex. */
public record Masking(Set<String> columns, Secret salt) {
  public static final Masking NONE = new Masking(Set.of(), new Secret(""));

  static final int DIGITS = 64;

  /** What is sent in a column's place. */
  public static Column masked(Column column) {
    return new Column(
        column.name(), "varchar", false, column.nullable(), DIGITS, 0, "utf8mb4", List.of());
  }

  /** Whether a column's values have one text that Baton and MySQL both know. */
  public static boolean canHash(Column column) {
    return !column.type().matches("float|double|bit|year|vector")
        && SourceType.of(column) != SourceType.GEOMETRY;
  }

  /** MySQL's expression for the hash of a column, given that for its value. */
  public String select(Column column, String value) {
    boolean text = !column.charset().isEmpty() || column.type().matches("json|time");
    return "CONVERT(SHA2(CONCAT(x'%s', CAST(%s AS BINARY)), 256) USING utf8mb4)"
        .formatted(
            HexFormat.of().formatHex(salt.reveal().getBytes(UTF_8)),
            text
                ? "CONVERT(%s USING utf8mb4)".formatted(value)
                : HashEncoder.unpadded(column, value));
  }
}
