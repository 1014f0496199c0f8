package dev.baton.node.pipeline.schema;

import dev.baton.coordinator.table.TableId;
import dev.baton.node.catalog.TableState;
import dev.baton.node.config.ExclusionMemory;
import dev.baton.node.config.Exclusions;
import dev.baton.node.config.InheritedExclusion;
import dev.baton.node.pipeline.catalog.CatalogEdit;
import dev.baton.node.schema.TableChange;
import dev.baton.node.schema.TableDefinition;
import dev.baton.node.source.SourceLookup;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Predicate;

/** Passes exclusions on to the tables and columns that one DDL statement makes of excluded ones. */
final class ExclusionFollower {
  private final CatalogEdit edit;
  private final SourceLookup lookup;
  private final Function<TableId, Optional<TableDefinition>> known;

  /**
   * {@code known} gives a table's definition before the statement, and none for a table that was
   * looked up after it.
   */
  ExclusionFollower(
      CatalogEdit edit, SourceLookup lookup, Function<TableId, Optional<TableDefinition>> known) {
    this.edit = edit;
    this.lookup = lookup;
    this.known = known;
  }

  void createdLike(TableId table, TableId model) {
    List<InheritedExclusion> more = new ArrayList<>(columns(model, table));
    now().wholeFrom(model, table).ifPresent(more::add);
    edit.inherit(now().plus(more));
    remember(table, known.apply(model));
  }

  void created(TableId table, TableChange.Create create) {
    if (now().isEmpty()) {
      return;
    }
    Set<String> columns = create.clauses().newColumnNames();
    if (create.filled()) {
      createdByQuery(table, columns);
    }
    edit.inherit(memory().addTables(Map.of(table, columns)).capture());
  }

  /**
   * Only its columns' names tell what a query read. Each that has been excluded anywhere is
   * excluded here; and so is the whole table, if only an excluded table has had all its columns.
   */
  private void createdByQuery(TableId table, Set<String> declared) {
    Exclusions exclusions = now();
    Map<TableId, Set<String>> others = new TreeMap<>(lookup.columnNames());
    Set<String> names =
        ExclusionMemory.folded(
            declared.isEmpty() ? others.getOrDefault(table, Set.of()) : declared);
    // A captured table that the catalog lacks has its name only from a later statement on.
    others
        .keySet()
        .removeIf(
            it -> edit.capture().captures(it) && !(edit.entry(it) instanceof TableState.Halted));
    edit.catalog().live().forEach(it -> others.put(it.id(), it.definition().columnNames()));
    others.remove(table);
    // What was looked up is not stored, since a successor that repeats this would find more.
    ExclusionMemory memory = memory().addTables(others);
    List<InheritedExclusion> more = new ArrayList<>();
    names.forEach(name -> memory.inheritance(table, name).ifPresent(more::add));
    if (others.entrySet().stream()
        .filter(it -> ExclusionMemory.folded(it.getValue()).containsAll(names))
        .allMatch(it -> exclusions.ofTable(it.getKey()).isPresent())) {
      memory
          .tableWith(names)
          .flatMap(model -> exclusions.wholeFrom(model, table))
          .ifPresent(more::add);
    }
    edit.inherit(exclusions.plus(more));
  }

  void altered(TableId table, TableChange.Clauses clauses) {
    edit.inherit(memory().addColumns(table, clauses.newColumnNames()).capture());
    Exclusions exclusions = now();
    edit.inherit(
        exclusions.plus(
            clauses.columnRenames().entrySet().stream()
                .flatMap(
                    it -> exclusions.columnFrom(table, it.getKey(), table, it.getValue()).stream())
                .toList()));
  }

  /**
   * @param origins each name that changes hands, to the name that its new table had
   * @param results what the statement makes of a table, by its old name
   */
  void renamedTables(
      Map<TableId, TableId> origins, Function<TableId, Optional<TableDefinition>> results) {
    Exclusions before = now();
    List<InheritedExclusion> more = new ArrayList<>();
    List<TableId> lifted = new ArrayList<>();
    origins.forEach(
        (name, origin) -> {
          more.addAll(columns(origin, name, results.apply(origin)));
          before
              .wholeFrom(origin, name)
              .filter(whole -> !isPutInPlace(origin, name))
              .ifPresentOrElse(more::add, () -> lifted.add(name));
        });
    lifted.stream()
        .filter(name -> before.ofTable(Objects.requireNonNull(origins.get(name))).isEmpty())
        .forEach(name -> edit.inherit(now().lifted(name)));
    edit.inherit(
        now().without(table -> origins.containsValue(table) && !origins.containsKey(table)));
    edit.inherit(now().plus(more));
    origins.forEach((name, origin) -> remember(name, results.apply(origin)));
  }

  /**
   * A table is often excluded only while it is filled, so its own exclusion does not pass to the
   * partitioned one.
   */
  void movedRows(TableId partitioned, TableId other) {
    Optional<TableDefinition> ofBoth = known.apply(partitioned).or(() -> known.apply(other));
    List<InheritedExclusion> more = new ArrayList<>(columns(partitioned, other, ofBoth));
    more.addAll(columns(other, partitioned, ofBoth));
    now().wholeFrom(partitioned, other).ifPresent(more::add);
    edit.inherit(now().plus(more));
  }

  void dropped(Predicate<TableId> tables) {
    edit.inherit(now().without(tables));
  }

  /**
   * Whether a table was excluded only while it was built: it replaces a captured one, or drops an
   * affix such as _tmp, or leaves an excluded database.
   */
  private boolean isPutInPlace(TableId from, TableId to) {
    return (edit.entry(to) instanceof TableState.Live && known.apply(to).isPresent())
        || (now().ofTable(from).equals(Optional.of(from))
            && from.table().contains(to.table())
            && !(from.table().equals(to.table()) && now().singlesOut(from)));
  }

  private List<InheritedExclusion> columns(TableId from, TableId table) {
    return columns(from, table, known.apply(from));
  }

  private List<InheritedExclusion> columns(
      TableId from, TableId table, Optional<TableDefinition> definition) {
    Exclusions exclusions = now();
    return definition
        .map(
            it ->
                it.columns().stream()
                    .flatMap(
                        column ->
                            exclusions
                                .columnFrom(from, column.name(), table, column.name())
                                .stream())
                    .toList())
        .orElseGet(() -> exclusions.columnsFrom(from, table));
  }

  /** The lists may exclude more of a table under its new name. */
  private void remember(TableId table, Optional<TableDefinition> definition) {
    definition.ifPresent(
        it -> edit.inherit(memory().addTables(Map.of(table, it.columnNames())).capture()));
  }

  private ExclusionMemory memory() {
    return new ExclusionMemory(edit.capture());
  }

  private Exclusions now() {
    return edit.capture().exclusions();
  }
}
