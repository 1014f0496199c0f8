package dev.baton.node.codec;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.baton.node.schema.Column;
import dev.baton.node.schema.Index;
import dev.baton.node.schema.TableDefinition;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/** Compares a table's definition with what the binlog itself says of its columns. */
final class TableMapCheck {
  private TableMapCheck() {}

  static Optional<String> disagreement(TableDefinition table, TableMap map) {
    List<Column> columns = table.columns();
    if (map.columns().size() < columns.size()
        || !areHidden(map.columns().subList(columns.size(), map.columns().size()), table, map)) {
      return Optional.of(
          "the binlog has " + map.columns().size() + " columns, the definition " + columns.size());
    }
    TableMapMetadata metadata = map.metadata();
    for (int i = 0; i < columns.size(); i++) {
      Column column = columns.get(i);
      Optional<String> logged = difference(column, map.columns().get(i), metadata, i);
      if (logged.isPresent()) {
        return Optional.of(
            "the binlog disagrees with the definition of column "
                + column.name()
                + " ("
                + column.type()
                + "): there it "
                + logged.get());
      }
    }
    return Optional.empty();
  }

  /**
   * MariaDB logs columns after all others that it shows nowhere: a version's start and end, and a
   * hash for each long unique key.
   */
  private static boolean areHidden(List<TableMapColumn> rest, TableDefinition table, TableMap map) {
    int period = SystemTime.of(table).filter(SystemTime::isHidden).isPresent() ? 2 : 0;
    long hashes =
        map.isMariaDbs()
            ? table.traits().indexes().stream()
                .filter(it -> it.unique() && !it.name().equals(Index.PRIMARY))
                .count()
            : 0;
    return rest.size() >= period
        && rest.size() <= period + hashes
        && IntStream.range(0, rest.size())
            .allMatch(
                i -> rest.get(i).type() == (i < period ? BinlogType.TIMESTAMP : BinlogType.BIGINT));
  }

  private static Optional<String> difference(
      Column column, TableMapColumn mapped, TableMapMetadata metadata, int index) {
    Optional<String> name = metadata.name(index).filter(n -> !n.equalsIgnoreCase(column.name()));
    if (name.isPresent()) {
      return Optional.of("is named " + name.get());
    }
    if (column.type().contains("mariadb-5.3")) {
      return Optional.of("has no size, which ALTER TABLE ... FORCE gives it");
    }
    if (TypeMapping.unsupported(column).isPresent()) {
      return Optional.empty(); // It is never sent, and the map alone says how to step over it.
    }
    SourceType type = SourceType.of(column);
    if (type.binlogType() != mapped.type().plain()) {
      return Optional.of("has the type " + mapped.type());
    }
    if (!sameSize(type, column, mapped)) {
      return Optional.of("has the size " + mapped.length() + " and the scale " + mapped.scale());
    }
    if (column.nullable() != mapped.nullable()) {
      return Optional.of(mapped.nullable() ? "is nullable" : "is NOT NULL");
    }
    boolean unsigned = metadata.unsigned(index).orElse(column.unsigned());
    if (type != SourceType.YEAR && unsigned != column.unsigned()) {
      return Optional.of(unsigned ? "is unsigned" : "is signed");
    }
    Optional<String> charset = metadata.charset(index).filter(c -> !c.equals(charsetOf(column)));
    if (charset.isPresent()) {
      return Optional.of("has the character set " + charset.get());
    }
    return metadata
        .labels(index)
        .map(labels -> labels.stream().map(label -> text(label, column.charset())).toList())
        .filter(labels -> !labels.equals(column.labels()))
        .map(labels -> "has other labels");
  }

  private static boolean sameSize(SourceType type, Column column, TableMapColumn mapped) {
    int labels = column.labels().size();
    return switch (type) {
      case DECIMAL, BIT, DATETIME, TIMESTAMP, TIME ->
          mapped.length() == column.length() && mapped.scale() == column.scale();
      case CHAR -> !column.type().equals("binary") || mapped.length() == column.length();
      case UUID, INET4, INET6, TINYBLOB, BLOB, MEDIUMBLOB, LONGBLOB ->
          mapped.length() == type.bytes();
      case ENUM -> mapped.length() == (labels > 255 ? 2 : 1);
      case SET -> mapped.length() == (labels > 32 ? 8 : Bytes.bitmapLength(labels));
      default -> true;
    };
  }

  private static String charsetOf(Column column) {
    return switch (column.charset()) {
      case "" -> "binary";
      case "utf8" -> "utf8mb3";
      default -> column.charset();
    };
  }

  private static String text(byte[] label, String charset) {
    if (CharacterSet.isVerbatim(charset)) {
      return new String(label, UTF_8);
    }
    RowBuffer utf8 = new RowBuffer(label.length);
    CharacterSet.find(charset).orElseThrow().toUtf8(label, 0, label.length, utf8);
    return new String(utf8.array(), 0, utf8.size(), UTF_8);
  }
}
