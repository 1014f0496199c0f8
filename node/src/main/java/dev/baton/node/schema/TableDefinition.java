package dev.baton.node.schema;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import dev.baton.coordinator.table.TableId;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * A MySQL table at one point of the binlog.
 *
 * @param columns all of them, generated and invisible ones too, in the order of a row image
 * @param key the primary key's columns, else those of a unique key of NOT NULL columns, else none
 */
public record TableDefinition(
    @JsonProperty("id") TableId id,
    @JsonProperty("columns") List<Column> columns,
    @JsonProperty("key") List<String> key,
    @JsonProperty("traits") Traits traits) {
  /**
   * What decides what a later ALTER does. Only the versioning has a bearing on rows.
   *
   * @param charset of text columns that name none
   * @param indexes ordered by name
   * @param generated each generated column, with the columns that it reads, in lower case
   * @param autoIncrement that column's name, or empty
   * @param comments of the columns that have one, and under {@link #TABLE} the table's
   * @param rowEnd of a system-versioned table of MariaDB, the column that ends a row's version;
   *     otherwise empty. If no column has this name, each row image ends with the start and the end
   */
  public record Traits(
      @JsonProperty("charset") String charset,
      @JsonProperty("indexes") List<Index> indexes,
      @JsonProperty("generated") Map<String, List<String>> generated,
      @JsonProperty("autoIncrement") String autoIncrement,
      @JsonProperty("comments")
          @JsonInclude(JsonInclude.Include.NON_EMPTY)
          @JsonSetter(nulls = Nulls.AS_EMPTY)
          Map<String, String> comments,
      @JsonProperty("rowEnd")
          @JsonInclude(JsonInclude.Include.NON_EMPTY)
          @JsonSetter(nulls = Nulls.AS_EMPTY)
          String rowEnd) {
    /** No column can have this name. */
    public static final String TABLE = "";
  }

  /** A table in utf8mb4 whose only index is its primary key. */
  public TableDefinition(TableId id, List<Column> columns, List<String> key) {
    this(
        id,
        columns,
        key,
        new Traits(
            "utf8mb4",
            key.isEmpty() ? List.of() : List.of(new Index(Index.PRIMARY, true, key)),
            Map.of(),
            "",
            Map.of(),
            ""));
  }

  public Set<String> columnNames() {
    return columns.stream().map(Column::name).collect(Collectors.toCollection(LinkedHashSet::new));
  }

  public TableDefinition named(TableId other) {
    return new TableDefinition(other, columns, key, traits);
  }

  public TableDefinition withoutComments() {
    return new TableDefinition(
        id,
        columns,
        key,
        new Traits(
            traits.charset,
            traits.indexes,
            traits.generated,
            traits.autoIncrement,
            Map.of(),
            traits.rowEnd));
  }

  /**
   * Whether the columns, the key and the versioning are equal, so that either definition reads the
   * same rows.
   */
  public boolean sameShape(TableDefinition other) {
    return columns.equals(other.columns)
        && key.equals(other.key)
        && traits.rowEnd.equals(other.traits.rowEnd);
  }
}
