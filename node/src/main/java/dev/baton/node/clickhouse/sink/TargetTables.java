package dev.baton.node.clickhouse.sink;

import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import com.google.common.primitives.UnsignedLongs;
import dev.baton.coordinator.ledger.Version;
import dev.baton.coordinator.problem.Code;
import dev.baton.coordinator.problem.Problem;
import dev.baton.coordinator.problem.ProblemException;
import dev.baton.coordinator.table.TableId;
import dev.baton.node.clickhouse.Ddl;
import dev.baton.node.clickhouse.Fault;
import dev.baton.node.clickhouse.ReplicatedTables;
import dev.baton.node.clickhouse.Server;
import dev.baton.node.clickhouse.ServerGroup;
import dev.baton.node.clickhouse.Sql;
import dev.baton.node.codec.DateRange;
import dev.baton.node.targets.Layout;
import dev.baton.node.targets.Marker;
import dev.baton.node.targets.TargetDatabase;
import dev.baton.node.targets.Tenant;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Queries and maintains the target tables: their markers and versions, and the rows that a snapshot
 * has replaced.
 */
public final class TargetTables {
  /** For reading one column of a whole table. */
  private static final Duration SCAN_TIMEOUT = Duration.ofMinutes(30);

  private static final int SCANNED_AT_ONCE = 50;

  private final ServerGroup group;

  public TargetTables(ServerGroup group) {
    this.group = group;
  }

  /** A table's marker, which may be {@link Marker#NONE}; empty if there is no such table. */
  public static Optional<Marker> marker(Server server, TableId table) {
    return Optional.ofNullable(markers(server, List.of(table)).get(table));
  }

  /** The same for those of several tables that exist. */
  public static Map<TableId, Marker> markers(Server server, Collection<TableId> tables) {
    Map<TableId, Marker> found = new TreeMap<>();
    if (tables.isEmpty()) {
      return found;
    }
    String sql =
        "SELECT database, name, extract(create_table_query, %s) FROM system.tables WHERE %s"
            .formatted(Sql.text(MarkerSql.PATTERN), Sql.among(tables));
    server
        .select(sql)
        .forEach(row -> found.put(new TableId(row.get(0), row.get(1)), MarkerSql.in(row.get(2))));
    found.keySet().retainAll(new HashSet<>(tables));
    return found;
  }

  /** The dates that the server's own functions keep. */
  public DateRange dateRange() {
    List<String> row = group.active().select(DateRange.PROBE).get(0);
    return new DateRange(
        Integer.parseInt(row.get(0)),
        Integer.parseInt(row.get(1)),
        Long.parseLong(row.get(2)),
        Long.parseLong(row.get(3)));
  }

  /**
   * Starts to delete the live rows below a version. However late it runs, it finds the same table
   * or fails, since it checks the marker. Tombstones stay: they may still hide rows that it has not
   * reached.
   *
   * @return false if there are known to be none
   */
  public boolean deleteBefore(Server server, Layout layout, Version start) {
    // A replica that shows no such rows may merely not have fetched them yet.
    if (ReplicatedTables.sync(server, layout.target()) && !holdsRowsBefore(server, layout, start)) {
      return false;
    }
    // Inside the subquery, it refuses the statement. Outside, it would jam the table's mutations.
    String guard =
        layout.marker().exists()
            ? " AND (SELECT NOT throwIf(count() = 0, 'another table has this name now') FROM system.tables WHERE %s)"
                .formatted(isMarked(layout))
            : "";
    try {
      Ddl.run(
          server,
          "ALTER TABLE %s DELETE WHERE %s%s"
              .formatted(Sql.name(layout.target()), before(layout, start), guard),
          Map.of("mutations_sync", "0", "mutations_execute_subqueries_on_initiator", "1"));
    } catch (Fault fault) {
      if (fault.kind() == Fault.Kind.REJECTED && !hasMarker(server, layout)) {
        throw new ProblemException(
            isReplaced(group, layout)
                ? replaced(layout.target(), layout)
                : InsertFailures.behind(server, layout),
            fault);
      }
      throw fault;
    }
    return true;
  }

  public static boolean holdsRowsBefore(Server server, Layout layout, Version start) {
    return holds(server, layout.target(), before(layout, start));
  }

  /** Whether a mutation of a table is unfinished. Throws if one keeps failing. */
  public static boolean isMutating(Server server, TableId table) {
    List<List<String>> unfinished =
        server.select(
            "SELECT substring(latest_fail_reason, 1, 300) FROM system.mutations WHERE %s AND NOT is_done"
                .formatted(Sql.is(table, "table")));
    for (List<String> mutation : unfinished) {
      if (!mutation.get(0).isEmpty()) {
        throw new ProblemException(
            Code.SCHEMA_CHANGE_WAITING,
            "a mutation of %s keeps failing: %s"
                .formatted(table, mutation.get(0).replaceAll("\\s+", " ")),
            "Fix its cause, or end it with KILL MUTATION.");
      }
    }
    return !unfinished.isEmpty();
  }

  public static long count(Server server, TableId table) {
    return Long.parseLong(server.value("SELECT count() FROM " + Sql.name(table)));
  }

  /** Before compression. */
  public static long bytes(Server server, TableId table) {
    return Long.parseLong(
        server.value(
            "SELECT sum(data_uncompressed_bytes) FROM system.parts WHERE active AND "
                + Sql.is(table, "table")));
  }

  /** Whether any row meets a condition. */
  public static boolean holds(Server server, TableId table, String condition) {
    return !scan(server, "SELECT 1 FROM %s WHERE %s LIMIT 1".formatted(Sql.name(table), condition))
        .isEmpty();
  }

  /** The lowest counter that beats all of a target's rows; empty if they leave no room above. */
  public Optional<Version> floor(Layout layout) {
    return Optional.ofNullable(
        floors(
                server ->
                    !group.replicates() || server.has(layout.target())
                        ? List.of(layout)
                        : List.of())
            .get(layout));
  }

  /**
   * The same for many targets, in few queries. Leaves out those that lack their marker, and those
   * without room.
   */
  public Map<Layout, Version> floors(Collection<Layout> layouts) {
    return floors(
        server -> {
          Map<TableId, Marker> found =
              markers(server, layouts.stream().map(Layout::target).toList());
          return layouts.stream().filter(it -> it.marker().equals(found.get(it.target()))).toList();
        });
  }

  private Map<Layout, Version> floors(Function<Server, List<Layout>> present) {
    Map<Layout, Long> highest = new HashMap<>();
    for (Server server : group.healthy()) {
      for (List<Layout> some : Lists.partition(present.apply(server), SCANNED_AT_ONCE)) {
        String sql =
            IntStream.range(0, some.size())
                .mapToObj(
                    at ->
                        "SELECT %d, max(%s) FROM %s WHERE %s"
                            .formatted(
                                at,
                                Sql.name(some.get(at).versionColumn()),
                                Sql.name(some.get(at).target()),
                                ownRows(some.get(at))))
                .collect(Collectors.joining(" UNION ALL "));
        scan(server, sql)
            .forEach(
                row ->
                    highest.merge(
                        some.get(Integer.parseInt(row.get(0))),
                        Long.parseUnsignedLong(row.get(1)),
                        UnsignedLongs::max));
      }
    }
    highest
        .values()
        .removeIf(
            version -> Long.compareUnsigned(version, TargetDatabase.HIGHEST_USABLE_VERSION) > 0);
    return Map.copyOf(Maps.transformValues(highest, version -> new Version(version + version % 2)));
  }

  /** Whether no replica has the layout's marker, and none that might is away. */
  public static boolean isReplaced(ServerGroup group, Layout layout) {
    return (!group.replicates() || group.allAnswer())
        && group.alive().stream().noneMatch(server -> hasMarker(server, layout));
  }

  /** The condition that a layout's table meets in system.tables, while it has its marker. */
  static String isMarked(Layout layout) {
    return "%s AND position(create_table_query, %s) > 0"
        .formatted(Sql.is(layout.target(), "name"), Sql.text(layout.marker() + " "));
  }

  public static boolean hasMarker(Server server, Layout layout) {
    return marker(server, layout.target()).equals(Optional.of(layout.marker()));
  }

  public static Problem replaced(TableId source, Layout layout) {
    return replaced(source, layout.target(), layout.marker());
  }

  public static Problem replaced(TableId source, TableId target, Marker marker) {
    return new Problem(
        Code.TARGET_REJECTS,
        source,
        "%s is not the table that Baton was writing: it lacks the constraint %s"
            .formatted(target, marker),
        "Run \"baton resync %s\", which takes on the target as it is now.".formatted(source));
  }

  /** The condition that a layout's own rows meet in its target. */
  public static String ownRows(Layout layout) {
    return rowsOf(layout.mapping().tenant());
  }

  /** The same for one table of a merged target; all rows meet it if there is none. */
  public static String rowsOf(@Nullable Tenant tenant) {
    return tenant == null ? "1" : Sql.name(tenant.column()) + " = " + Sql.text(tenant.source());
  }

  /** Without a flag column, there are no tombstones to spare. */
  private static String before(Layout layout, Version start) {
    return "%s < %s".formatted(Sql.name(layout.versionColumn()), start)
        + (layout.flagColumn().isEmpty()
            ? ""
            : " AND %s = 0".formatted(Sql.name(layout.flagColumn())))
        + (layout.tenant().isEmpty() ? "" : " AND " + ownRows(layout));
  }

  private static List<List<String>> scan(Server server, String sql) {
    return server.select(sql, SCAN_TIMEOUT);
  }
}
