package dev.baton.node.codec;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * A table map's optional part, by column index. MySQL 8 writes signedness and collations, and with
 * {@code binlog_row_metadata=FULL} also names and labels.
 */
final class TableMapMetadata {
  private static final int SIGNEDNESS = 1;
  private static final int DEFAULT_COLLATION = 2;
  private static final int COLLATIONS = 3;
  private static final int NAMES = 4;
  private static final int SET_LABELS = 5;
  private static final int ENUM_LABELS = 6;
  private static final int DEFAULT_LABEL_COLLATION = 10;
  private static final int LABEL_COLLATIONS = 11;

  private final List<TableMapColumn> columns;
  private final Map<Integer, Boolean> unsigned = new HashMap<>();
  private final Map<Integer, Integer> collations = new HashMap<>();
  private final Map<Integer, String> names = new HashMap<>();
  private final Map<Integer, List<byte[]>> labels = new HashMap<>();

  TableMapMetadata(List<TableMapColumn> columns, byte[] bytes, boolean mariaDb) {
    this.columns = columns;
    int[] texts =
        indexesOf(
            BinlogType.CHAR,
            BinlogType.VARCHAR,
            BinlogType.BLOB,
            mariaDb ? BinlogType.GEOMETRY : BinlogType.VECTOR);
    int[] labelled = indexesOf(BinlogType.ENUM, BinlogType.SET);
    EventReader fields = new EventReader(bytes);
    while (fields.hasMore()) {
      int kind = fields.number(1);
      EventReader field = new EventReader(fields.field());
      switch (kind) {
        case SIGNEDNESS -> readSignedness(field);
        case DEFAULT_COLLATION -> readDefaultCollation(field, texts);
        case COLLATIONS -> readCollations(field, texts);
        case NAMES -> readNames(field);
        case SET_LABELS -> readLabels(field, indexesOf(BinlogType.SET));
        case ENUM_LABELS -> readLabels(field, indexesOf(BinlogType.ENUM));
        case DEFAULT_LABEL_COLLATION -> readDefaultCollation(field, labelled);
        case LABEL_COLLATIONS -> readCollations(field, labelled);
        default -> {} // Keys, visibility and kinds of geometry have no bearing on a value.
      }
    }
  }

  Optional<Boolean> unsigned(int column) {
    return Optional.ofNullable(unsigned.get(column));
  }

  Optional<String> charset(int column) {
    return Optional.ofNullable(collations.get(column)).flatMap(Collations::charset);
  }

  Optional<String> name(int column) {
    return Optional.ofNullable(names.get(column));
  }

  /** In the column's own character set. */
  Optional<List<byte[]>> labels(int column) {
    return Optional.ofNullable(labels.get(column));
  }

  private void readSignedness(EventReader field) {
    int[] numbers =
        indexesOf(
            BinlogType.TINYINT,
            BinlogType.SMALLINT,
            BinlogType.MEDIUMINT,
            BinlogType.INT,
            BinlogType.BIGINT,
            BinlogType.DECIMAL,
            BinlogType.FLOAT,
            BinlogType.DOUBLE,
            BinlogType.YEAR);
    int bits = 0;
    for (int i = 0; i < numbers.length; i++) {
      bits = i % 8 == 0 ? field.number(1) : bits << 1;
      unsigned.put(numbers[i], (bits & 0x80) != 0);
    }
  }

  private void readDefaultCollation(EventReader field, int[] indexes) {
    int usual = field.packed();
    for (int index : indexes) {
      collations.put(index, usual);
    }
    while (field.hasMore()) {
      collations.put(indexes[field.packed()], field.packed());
    }
  }

  private void readCollations(EventReader field, int[] indexes) {
    for (int index : indexes) {
      collations.put(index, field.packed());
    }
  }

  private void readNames(EventReader field) {
    for (int i = 0; i < columns.size(); i++) {
      names.put(i, field.name());
    }
  }

  private void readLabels(EventReader field, int[] indexes) {
    for (int index : indexes) {
      List<byte[]> list = new ArrayList<>();
      for (int left = field.packed(); left > 0; left--) {
        list.add(field.field());
      }
      labels.put(index, list);
    }
  }

  private int[] indexesOf(BinlogType... types) {
    List<BinlogType> wanted = List.of(types);
    return IntStream.range(0, columns.size())
        .filter(i -> wanted.contains(columns.get(i).type().plain()))
        .toArray();
  }
}
