package dev.baton.node.sink;

import dev.baton.coordinator.ledger.Version;
import dev.baton.coordinator.problem.Code;
import dev.baton.coordinator.problem.Problem;
import dev.baton.coordinator.problem.ProblemException;
import dev.baton.coordinator.table.TableId;
import dev.baton.node.clickhouse.Fault;
import dev.baton.node.clickhouse.Server;
import dev.baton.node.clickhouse.ServerGroup;
import dev.baton.node.clickhouse.Sql;
import dev.baton.node.types.DateRange;
import java.time.Duration;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;

/** What the targets hold: their markers and versions, and the rows that a copy has replaced. */
public final class Targets {
  /** For reading one column of a whole table. */
  private static final Duration SCAN_TIMEOUT = Duration.ofMinutes(30);

  /** Leaves the counter room for 2^56 more changes. */
  public static final long HIGHEST_USABLE_VERSION = Long.MAX_VALUE - (1L << 58);

  /** Beyond so many names, a query for their databases is shorter than one for each. */
  private static final int MOST_NAMED = 200;

  private final ServerGroup group;

  public Targets(ServerGroup group) {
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
        "SELECT database, name, extract(create_table_query, %s) FROM system.tables WHERE database IN (%s)%s"
            .formatted(
                Sql.text(Marker.PATTERN),
                texts(tables, TableId::database),
                tables.size() > MOST_NAMED
                    ? ""
                    : " AND name IN (" + texts(tables, TableId::table) + ")");
    server
        .select(sql)
        .forEach(row -> found.put(new TableId(row.get(0), row.get(1)), Marker.in(row.get(2))));
    found.keySet().retainAll(new HashSet<>(tables));
    return found;
  }

  /** The dates that the server's own functions keep. */
  public DateRange dateRange() {
    Server server = group.active();
    if (!group.capabilities(server.replica()).modern()) {
      return DateRange.CLASSIC;
    }
    List<String> row = server.select(DateRange.PROBE).get(0);
    return new DateRange(
        Integer.parseInt(row.get(0)),
        Integer.parseInt(row.get(1)),
        Long.parseLong(row.get(2)),
        Long.parseLong(row.get(3)));
  }

  /**
   * Starts to delete the live rows below a version. However late it runs, it finds the same table
   * or fails, since it names the marker. Tombstones stay: they may still hide rows that it has not
   * reached.
   *
   * @return false if there are known to be none
   */
  public boolean deleteBefore(Layout layout, Version start) {
    // A replica that shows no such rows may merely not have fetched them yet.
    if (!group.replicates() && !holdsRowsBefore(layout, start)) {
      return false;
    }
    Marker marker = layout.marker();
    Server server = group.active();
    try {
      server.execute(
          "ALTER TABLE %s %sDELETE WHERE %s"
              .formatted(
                  Sql.name(layout.target()),
                  marker.exists() ? marker.swapFor(marker) + ", " : "",
                  before(layout, start)),
          group.known(server, Map.of("mutations_sync", "0")));
    } catch (Fault fault) {
      if (fault.kind() == Fault.Kind.REJECTED && isReplaced(group, layout)) {
        throw new ProblemException(replaced(layout.target(), layout), fault);
      }
      throw fault;
    }
    return true;
  }

  public boolean holdsRowsBefore(Layout layout, Version start) {
    return holds(layout.target(), before(layout, start));
  }

  /** Whether a mutation of a table is unfinished. Throws if one keeps failing. */
  public boolean isMutating(TableId table) {
    List<List<String>> unfinished =
        group
            .active()
            .select(
                "SELECT substring(latest_fail_reason, 1, 300) FROM system.mutations WHERE %s AND NOT is_done"
                    .formatted(Sql.is(table, "table")));
    for (List<String> mutation : unfinished) {
      if (!mutation.get(0).isEmpty()) {
        throw new ProblemException(
            Code.SCHEMA_CHANGE_WAITING,
            "a mutation of %s keeps failing: %s"
                .formatted(table, mutation.get(0).replaceAll("\\s+", " ")),
            "Mend its cause, or end it with KILL MUTATION.");
      }
    }
    return !unfinished.isEmpty();
  }

  /** Whether any row meets a condition. */
  public boolean holds(TableId table, String condition) {
    return !scan(
            group.active(),
            "SELECT 1 FROM %s WHERE %s LIMIT 1".formatted(Sql.name(table), condition))
        .isEmpty();
  }

  /** The lowest counter that beats all of a target's rows; empty if they leave no room above. */
  public Optional<Version> floor(Layout layout) {
    long highest = 0;
    for (Server server : group.replicates() ? group.healthy() : List.of(group.active())) {
      if (!group.replicates() || ServerGroup.exists(server, layout.target())) {
        String sql =
            "SELECT max(%s) FROM %s"
                .formatted(Sql.name(layout.versionColumn()), Sql.name(layout.target()));
        for (List<String> row : scan(server, sql)) {
          long found = Long.parseUnsignedLong(row.get(0));
          if (Long.compareUnsigned(found, HIGHEST_USABLE_VERSION) > 0) {
            return Optional.empty();
          }
          highest = Math.max(highest, found);
        }
      }
    }
    return Optional.of(new Version(highest + highest % 2));
  }

  /** Rows that only an absent replica holds may have the highest versions of all. */
  public void requireWhole(TableId target) {
    String sql =
        "SELECT 1 FROM system.replicas WHERE %s AND inserts_in_queue = 0 AND (log_pointer > log_max_index OR log_max_index = 0)"
            .formatted(Sql.is(target, "table"));
    if (group.healthy().stream().allMatch(server -> server.select(sql).isEmpty())) {
      throw new ProblemException(
          Code.CLICKHOUSE_UNREACHABLE,
          "no reachable replica holds all rows of %s yet, so its highest version is unknown"
              .formatted(target),
          "Let the replicas catch up, and bring back any that is down.");
    }
  }

  /** Whether no replica has the layout's marker, and none that might is away. */
  static boolean isReplaced(ServerGroup group, Layout layout) {
    List<Server> asked = group.replicates() ? group.healthy() : List.of(group.active());
    return (!group.replicates() || asked.size() == group.replicas().all().size())
        && asked.stream().noneMatch(server -> hasMarker(server, layout));
  }

  static boolean hasMarker(Server server, Layout layout) {
    return marker(server, layout.target()).equals(Optional.of(layout.marker()));
  }

  public static Problem replaced(TableId source, Layout layout) {
    return new Problem(
        Code.TARGET_REJECTS,
        source,
        "%s is not the table that Baton was writing: it lacks the constraint %s"
            .formatted(layout.target(), layout.marker()),
        "Run \"baton resync\" for the table, which takes on the target as it is now.");
  }

  private static String before(Layout layout, Version start) {
    return "%s < %s AND %s = 0"
        .formatted(Sql.name(layout.versionColumn()), start, Sql.name(layout.flagColumn()));
  }

  private static String texts(Collection<TableId> tables, Function<TableId, String> part) {
    return tables.stream().map(part).distinct().map(Sql::text).collect(Collectors.joining(", "));
  }

  /** May take long, but not longer than its replica stays healthy. */
  private List<List<String>> scan(Server server, String sql) {
    return group.await(server, () -> server.select(sql, SCAN_TIMEOUT));
  }
}
