package dev.baton.node.mysql.sql;

import dev.baton.coordinator.table.TableId;
import dev.baton.node.schema.Altered;
import dev.baton.node.schema.TableChange;
import dev.baton.node.schema.TableDefinition;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * What a CREATE TABLE or an ALTER TABLE asks for, by kind: MySQL too sorts the clauses first, and
 * then lets all act at once. Names that are looked up are in lower case. Only a parser fills it.
 */
final class Clauses implements TableChange.Clauses {
  /**
   * ADD, CHANGE or MODIFY.
   *
   * @param replaces empty for a new column
   * @param after the column that it is to follow, or {@link #FIRST}
   * @param optional whether it says IF EXISTS or IF NOT EXISTS
   */
  record Declared(
      Optional<String> replaces, ColumnSpec spec, Optional<String> after, boolean optional) {}

  static final String FIRST = "";

  /** Stands for the character set of the table's database. */
  static final String DEFAULT_CHARSET = "default";

  static final Clauses UNREADABLE = new Clauses();

  final List<Declared> columns = new ArrayList<>();
  final Set<String> droppedColumns = new HashSet<>();
  final Map<String, String> renamedColumns = new HashMap<>();
  final List<IndexSpec> indexes = new ArrayList<>();
  final Set<String> droppedIndexes = new HashSet<>();
  final Set<String> droppedConstraints = new HashSet<>();
  final Map<String, String> renamedIndexes = new HashMap<>();

  /** The columns and the indexes that are dropped or renamed only IF EXISTS. */
  final Set<String> optionalColumns = new HashSet<>();

  final Set<String> optionalIndexes = new HashSet<>();

  /** The table's new default, or empty. */
  String charset = "";

  /** What CONVERT TO names, or empty. */
  String convertTo = "";

  /** Why rows may have come or gone, or empty. */
  String rewritten = "";

  boolean dropsForeignKey;

  Optional<String> comment = Optional.empty();

  Clauses() {}

  void dropIndex(String name, boolean optional) {
    droppedIndexes.add(Columns.fold(name));
    if (optional) {
      optionalIndexes.add(Columns.fold(name));
    }
  }

  boolean changeNoDefinition() {
    return this != UNREADABLE
        && !dropsForeignKey
        && Stream.of(columns, droppedColumns, indexes, droppedIndexes, droppedConstraints)
            .allMatch(Collection::isEmpty)
        && renamedColumns.isEmpty()
        && renamedIndexes.isEmpty()
        && comment.isEmpty()
        && charset.isEmpty()
        && convertTo.isEmpty();
  }

  @Override
  public boolean mayDropForeignKey() {
    return this == UNREADABLE || dropsForeignKey || !droppedConstraints.isEmpty();
  }

  @Override
  public Map<String, String> columnRenames() {
    Map<String, String> names = new HashMap<>(renamedColumns);
    columns.forEach(
        declared -> declared.replaces().ifPresent(old -> names.put(old, declared.spec().name())));
    return names;
  }

  @Override
  public Set<String> newColumnNames() {
    Set<String> names = new HashSet<>(renamedColumns.values());
    columns.stream()
        .filter(it -> !it.replaces().equals(Optional.of(Columns.fold(it.spec().name()))))
        .forEach(it -> names.add(it.spec().name()));
    return names;
  }

  @Override
  public Optional<TableDefinition> create(TableId table, String databaseCharset) {
    TableDefinition.Traits none =
        new TableDefinition.Traits(
            Charsets.named(databaseCharset), List.of(), Map.of(), "", Map.of(), "");
    return alter(new TableDefinition(table, List.of(), List.of(), none), databaseCharset)
        .map(Altered::definition);
  }

  @Override
  public Optional<Altered> alter(TableDefinition before, String databaseCharset) {
    if (this == UNREADABLE) {
      return Optional.empty();
    }
    try {
      return Optional.of(new Alteration(before, this, Charsets.named(databaseCharset)).result());
    } catch (Unreadable e) {
      return Optional.empty();
    }
  }
}
