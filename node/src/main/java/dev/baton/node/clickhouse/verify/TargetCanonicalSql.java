package dev.baton.node.clickhouse.verify;

import dev.baton.node.checksum.ComparedColumn;
import dev.baton.node.clickhouse.Sql;
import dev.baton.node.codec.Encoding;
import dev.baton.node.codec.TypeMapping;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Builds the ClickHouse expressions for values' canonical texts and their hashes. {@code
 * SourceCanonicalSql} does the same for MySQL.
 */
final class TargetCanonicalSql {
  private TargetCanonicalSql() {}

  static String divide(String number, long by) {
    return "intDiv(%s, %d)".formatted(number, by);
  }

  /** The texts of some columns, with commas between them. */
  static String join(List<ComparedColumn> fields) {
    return concat(fields.stream().map(field -> text(field, false)));
  }

  /** 64 bits of a whole row. */
  static String rowHash(List<ComparedColumn> fields) {
    return hash(concat(fields.stream().map(field -> text(field, field.isLarge()))), 64);
  }

  /** The first bits of SHA-256, as a number. */
  static String hash(String text, int bits) {
    return "reinterpretAsUInt64(reverse(substring(SHA256(%s), 1, %d)))".formatted(text, bits / 8);
  }

  /** A constant that the target's index can look for, if the column is of a type that has one. */
  static Optional<String> literal(ComparedColumn field, String canonical) {
    if (field.targetType().matches("(Nullable\\()?U?Int(8|16|32|64)\\)?")) {
      return field.plain(canonical).map(it -> field.cast().isPresent() ? it : field.encoded(it));
    }
    return field.targetType().matches("String|LowCardinality\\(String\\)|UUID")
        ? Optional.of(field.encoded("'" + canonical.replaceAll("..", "\\\\x$0") + "'"))
        : Optional.empty();
  }

  /** What {@link #typed} reads. */
  static String readable(ComparedColumn field, String canonical) {
    return field.plain(canonical).orElse(canonical);
  }

  /** The value that the target would hold, from an expression that gives {@link #readable} text. */
  static String typed(ComparedColumn field, String text) {
    String value =
        switch (field.form()) {
          case NUMBER, FLOAT, DAY -> "nullIf(%s, '%s')".formatted(text, ComparedColumn.NULL);
          case INSTANT -> "toDateTime64OrNull(%s, 6, 'UTC')".formatted(text);
          case BYTES -> "unhex(nullIf(%s, '%s'))".formatted(text, ComparedColumn.NULL);
        };
    if (!field.encoding().equals(Encoding.PLAIN)) {
      value =
          field.encoded(
              "CAST(%s, %s)"
                  .formatted(value, Sql.text(TypeMapping.clickHouseType(field.column()))));
    }
    return "CAST(%s, %s)".formatted(value, Sql.text(field.targetType()));
  }

  /** The empty text lets one column do too. */
  private static String concat(Stream<String> texts) {
    return texts.collect(Collectors.joining(", ',', ", "CAST(concat(", ", '') AS String)"));
  }

  private static String text(ComparedColumn field, boolean hashed) {
    String name = Sql.name(field.name());
    String type = field.targetType();
    boolean nullable = type.contains("Nullable(");
    String stored = nullable ? "assumeNotNull(%s)".formatted(name) : name;
    String value =
        field
            .cast()
            .map(it -> it.comparedInTarget(stored))
            .orElseGet(() -> field.encoding().read(stored, field.column(), type));
    if (field.encoding().kind() == Encoding.Kind.JSON) {
      value = "replaceAll(%s, ' ', '')".formatted(value);
    }
    String text =
        switch (field.form()) {
          case NUMBER -> type.contains("Bool") ? "toString(toUInt8(%s))" : "toString(%s)";
          case FLOAT ->
              "toString(if(%1$s < 0, -1, 1) * reinterpretAsInt64(reinterpretAsString(abs(toFloat64(%1$s)))))";
          case DAY -> "toString(toInt32(%s))";
          case INSTANT ->
              type.contains("DateTime64")
                  ? "toString(toUnixTimestamp64Micro(%s))"
                  : "toString(toInt64(%s) * 1000000)";
          case BYTES -> hashed ? "lower(hex(SHA256(%s)))" : "hex(%s)";
        };
    return nullable
        ? "if(isNull(%s), '%s', %s)".formatted(name, ComparedColumn.NULL, text.formatted(value))
        : text.formatted(value);
  }
}
