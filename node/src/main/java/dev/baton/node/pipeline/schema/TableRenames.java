package dev.baton.node.pipeline.schema;

import dev.baton.coordinator.table.TableId;
import dev.baton.node.catalog.Changelog;
import dev.baton.node.catalog.TableState;
import dev.baton.node.clickhouse.ddl.DdlPlanner;
import dev.baton.node.pipeline.catalog.CatalogEdit;
import dev.baton.node.pipeline.catalog.TableRegistrar;
import dev.baton.node.pipeline.catalog.TargetSpecs;
import dev.baton.node.schema.Altered;
import dev.baton.node.targets.Layout;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The renames of one statement, taken together. A target follows its table to the new name, unless
 * the old name is handed to a table that is meant to go on in its stead.
 */
final class TableRenames {
  /** How gh-ost and pt-online-schema-change name the table that will replace another. */
  private static final Pattern SHADOW = Pattern.compile("_(.+)_(?:gho|new)", Pattern.DOTALL);

  private final CatalogEdit edit;
  private final TableRegistrar registrar;
  private final SchemaChange change;

  /** Each name that changes hands, to the name that its new table had. */
  private final Map<TableId, TableId> origins = new TreeMap<>();

  private final Map<TableId, TableState> before = new HashMap<>();

  TableRenames(CatalogEdit edit, TableRegistrar registrar, SchemaChange change) {
    this.edit = edit;
    this.registrar = registrar;
    this.change = change;
  }

  /**
   * The tables that one of this name may replace. A tool adds underscores while a name is taken.
   */
  static Set<TableId> replacedBy(TableId shadow) {
    Set<TableId> tables = new HashSet<>();
    for (Matcher name = SHADOW.matcher(shadow.table()); name.matches(); ) {
      tables.add(new TableId(shadow.database(), name.group(1)));
      name.region(name.regionStart() + 1, name.regionEnd());
    }
    return tables;
  }

  void add(TableId from, TableId to) {
    TableId origin = Objects.requireNonNullElse(origins.remove(from), from);
    if (!origin.equals(to)) {
      origins.put(to, origin);
    }
  }

  Map<TableId, TableId> origins() {
    return origins;
  }

  boolean moves(TableId table) {
    return origins.containsValue(table);
  }

  TableId nameAfter(TableId table) {
    return origins.keySet().stream()
        .filter(name -> table.equals(origins.get(name)))
        .findFirst()
        .orElse(table);
  }

  /**
   * {@code results} gives what the statement makes of a table, by its old name, if that is known.
   */
  void apply(Function<TableId, Optional<Altered>> results) {
    Map<TableId, Altered> known = new HashMap<>();
    origins.forEach(
        (name, origin) ->
            results
                .apply(origin)
                .ifPresent(
                    it -> known.put(name, new Altered(it.definition().named(name), it.origins()))));
    Set<TableId> names = new TreeSet<>(origins.keySet());
    names.removeIf(change::isPassedOver);
    for (TableId table : Stream.concat(names.stream(), origins.values().stream()).toList()) {
      TableState entry = edit.entry(table);
      if (entry != null && !change.isPassedOver(table)) {
        before.put(table, entry);
        edit.remove(table);
      }
    }
    Set<TableId> staying = names.stream().filter(this::keepsItsTargets).collect(Collectors.toSet());
    staying.forEach(name -> edit.put(Objects.requireNonNull(before.remove(name))));
    List<TableId> captured = names.stream().filter(edit.capture()::captures).toList();
    Set<TableId> merged = TargetSpecs.shared(captured, edit.capture());
    registrar.expect(captured);
    Map<TableId, TableState.Live> movers = new TreeMap<>();
    for (TableId name : names) {
      if (!staying.contains(name)
          && known.containsKey(name)
          && captured.contains(name)
          && !merged.contains(edit.capture().target(name))
          && before.get(origins.get(name)) instanceof TableState.Live live
          && canMove(live, name)) {
        movers.put(name, live);
        before.remove(live.id());
      }
    }
    before.forEach(
        (table, entry) -> {
          if (moves(table) && edit.capture().captures(nameAfter(table))) {
            registrar.leaveTargets(entry);
          } else {
            registrar.dropTargets(entry);
          }
        });
    move(movers);
    for (TableId name : names) {
      Altered altered = known.get(name);
      TableState.Live mover = movers.get(name);
      if (altered == null) {
        change.lookUp(name);
      } else if (mover == null) {
        change.take(altered.definition(), TableRegistrar.SourceRows.UNKNOWN);
      } else {
        change.follow(relocated(mover, name), altered);
      }
    }
  }

  /** Whether a table leaves its name to its own shadow, or to one that has no target to bring. */
  private boolean keepsItsTargets(TableId name) {
    TableId origin = Objects.requireNonNull(origins.get(name));
    return before.get(name) instanceof TableState.Live
        && (replacedBy(origin).contains(name) || !(before.get(origin) instanceof TableState.Live));
  }

  /**
   * A view that sums a changelog is right only while the changelog under that name goes on. So that
   * one stays, and its snapshot publishes the difference between the two tables.
   */
  private boolean canMove(TableState.Live live, TableId name) {
    DdlPlanner planner = edit.planner();
    return !live.merged()
        && !edit.isWritten(edit.capture().target(name))
        && live.written().stream().allMatch(planner::isMovable)
        && planner.canRename(live.layout().target(), edit.capture().target(name))
        && Stream.of(live, relocated(live, name))
            .map(TableState.Live::changelog)
            .noneMatch(log -> log != null && planner.hasViews(log.layout().target()));
  }

  /** A target that is there already, with its tuning and its views, is used instead and copied. */
  private void move(Map<TableId, TableState.Live> movers) {
    DdlPlanner planner = edit.planner();
    // Views are made anew.
    movers
        .values()
        .forEach(
            live ->
                live.layouts().stream()
                    .filter(layout -> !live.written().contains(layout))
                    .forEach(
                        view -> planner.removals().drop(live.id(), view.target(), false, null)));
    while (true) {
      Map<TableId, TableId> nameChanges = new TreeMap<>();
      movers.forEach((name, live) -> nameChanges.putAll(nameChanges(live, name)));
      TableId blocked =
          movers.entrySet().stream()
              .filter(
                  mover ->
                      nameChanges(mover.getValue(), mover.getKey()).values().stream()
                          .anyMatch(to -> planner.exists(to) && !nameChanges.containsKey(to)))
              .map(Map.Entry::getKey)
              .findFirst()
              .orElse(null);
      if (blocked == null) {
        if (!nameChanges.isEmpty()) {
          planner.move(
              List.copyOf(movers.keySet()),
              movers.values().stream().map(TableState::id).toList(),
              nameChanges);
        }
        return;
      }
      registrar.dropTargets(Objects.requireNonNull(movers.remove(blocked)));
    }
  }

  private Map<TableId, TableId> nameChanges(TableState.Live live, TableId name) {
    Map<TableId, TableId> nameChanges = new HashMap<>();
    List<Layout> after = relocated(live, name).written();
    for (int i = 0; i < after.size(); i++) {
      nameChanges.put(live.written().get(i).target(), after.get(i).target());
    }
    nameChanges
        .entrySet()
        .removeIf(nameChange -> nameChange.getKey().equals(nameChange.getValue()));
    return nameChanges;
  }

  private TableState.Live relocated(TableState.Live live, TableId name) {
    TableId target = edit.capture().target(name);
    Changelog log = live.changelog();
    return new TableState.Live(
        live.definition(),
        live.since(),
        live.layout().at(target),
        live.snapshot(),
        log == null
            ? null
            : log.with(log.layout().at(TargetSpecs.changelogOf(target, edit.capture()))));
  }
}
