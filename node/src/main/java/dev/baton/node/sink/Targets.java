package dev.baton.node.sink;

import dev.baton.coordinator.ledger.TableId;
import dev.baton.coordinator.ledger.Version;
import dev.baton.coordinator.problem.Code;
import dev.baton.coordinator.problem.Problem;
import dev.baton.coordinator.problem.ProblemException;
import dev.baton.node.clickhouse.Capabilities;
import dev.baton.node.clickhouse.Fault;
import dev.baton.node.clickhouse.Server;
import dev.baton.node.clickhouse.ServerGroup;
import dev.baton.node.clickhouse.Spreader;
import dev.baton.node.clickhouse.Sql;
import dev.baton.node.schema.Column;
import dev.baton.node.schema.TableDefinition;
import dev.baton.node.types.DateRange;
import dev.baton.node.types.TypeMapping;
import java.time.Duration;
import java.util.List;
import java.util.StringJoiner;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Creates target tables, judges those that exist, and clears out what a copy has replaced. */
public final class Targets {
  private static final Logger LOG = LoggerFactory.getLogger(Targets.class);

  /**
   * Must exceed the partitions of all pending blocks. Replicated tables have as much by default.
   */
  private static final int WINDOW = 10_000;

  /** For reading one column of a whole table. */
  private static final Duration SCAN_TIMEOUT = Duration.ofMinutes(30);

  /** Leaves the counter room for 2^56 more changes. */
  private static final long HIGHEST_USABLE_VERSION = Long.MAX_VALUE - (1L << 58);

  /** A target that is ready, with the lowest counter that beats all its rows. */
  public record Prepared(Layout layout, Version floor) {}

  private final ServerGroup group;

  public Targets(ServerGroup group) {
    this.group = group;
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
   * Makes sure of a table's target. A problem that names the table is final; others pass.
   *
   * @param foreign whether the stream has not been writing it until now
   */
  public Prepared prepare(
      TableDefinition source, TableId target, List<Column> columns, boolean foreign) {
    Layout wanted = standardLayout(source, target, columns);
    Server server = group.active();
    Capabilities capabilities = group.capabilities(server.replica());
    try {
      if (!ServerGroup.exists(server, target)
          && !Spreader.bring(group, server, target)
          && capabilities.modern()) {
        group.create(server, target, definition(wanted, server));
      }
      ExistingTarget existing =
          ExistingTarget.read(server, target)
              .orElseThrow(() -> notCreated(source, target, capabilities));
      Layout layout = existing.accept(source, wanted, capabilities.modern());
      if (!existing.replicated()) {
        if (capabilities.replicates() && group.replicas().all().size() > 1) {
          throw existing.unsuitable(
              source, List.of("it is not replicated, though the servers are"));
        }
        widenWindow(server, existing);
      } else if (Spreader.paths(group, target).size() > 1) {
        throw existing.unsuitable(
            source,
            List.of(
                "the replicas keep it under different paths in Keeper, so it does not replicate"));
      }
      if (foreign && existing.engine().startsWith("Replicated")) {
        requireWhole(target);
      }
      return new Prepared(layout, floor(source, existing, layout));
    } catch (Fault fault) {
      if (fault.kind() != Fault.Kind.REJECTED) {
        throw fault;
      }
      throw new ProblemException(Sink.rejected(source.id(), fault, ""), fault);
    }
  }

  /**
   * Starts to delete the live rows below a version. Harmless however late it runs, since only a
   * finished copy asks for it. Tombstones stay: they may still hide rows that it has not reached.
   */
  public void deleteBefore(Layout layout, Version start) {
    // A replica that shows no such rows may merely not have fetched them yet.
    if (group.replicates() || holdsRowsBefore(layout, start)) {
      group
          .active()
          .execute(
              "ALTER TABLE %s DELETE WHERE %s"
                  .formatted(Sql.name(layout.target()), before(layout, start)));
    }
  }

  public boolean holdsRowsBefore(Layout layout, Version start) {
    return !scan(
            group.active(),
            "SELECT 1 FROM %s WHERE %s LIMIT 1"
                .formatted(Sql.name(layout.target()), before(layout, start)))
        .isEmpty();
  }

  private static String before(Layout layout, Version start) {
    return "%s < %s AND %s = 0"
        .formatted(Sql.name(layout.versionColumn()), start, Sql.name(layout.flagColumn()));
  }

  private static Layout standardLayout(
      TableDefinition source, TableId target, List<Column> columns) {
    List<String> taken = source.columns().stream().map(Column::name).toList();
    return new Layout(
        target,
        columns.stream().map(Column::name).toList(),
        columns.stream().map(TypeMapping::clickHouseType).toList(),
        source.key(),
        free("_version", taken),
        free("is_deleted", taken),
        Marker.NONE);
  }

  private static String free(String name, List<String> taken) {
    return taken.contains(name) ? free("_" + name, taken) : name;
  }

  private String definition(Layout layout, Server server) {
    StringJoiner columns = new StringJoiner(", ");
    for (int i = 0; i < layout.columns().size(); i++) {
      columns.add(Sql.name(layout.columns().get(i)) + " " + layout.types().get(i));
    }
    columns.add(Sql.name(layout.versionColumn()) + " UInt64");
    columns.add(Sql.name(layout.flagColumn()) + " UInt8");
    return "(%s) ENGINE = %s ORDER BY (%s)%s"
        .formatted(
            columns,
            group.replacingEngine(
                server, layout.target(), List.of(layout.versionColumn(), layout.flagColumn())),
            Sql.names(layout.identity()),
            group.capabilities(server.replica()).replicates()
                ? ""
                : " SETTINGS non_replicated_deduplication_window = " + WINDOW);
  }

  private static void widenWindow(Server server, ExistingTarget target) {
    if (target.deduplicationWindow() < WINDOW) {
      server.execute(
          "ALTER TABLE %s MODIFY SETTING non_replicated_deduplication_window = %d"
              .formatted(Sql.name(target.id()), WINDOW));
      LOG.info("Set non_replicated_deduplication_window = {} on {}", WINDOW, target.id());
    }
  }

  /** May take long, but not longer than its replica stays healthy. */
  private List<List<String>> scan(Server server, String sql) {
    return group.await(server, () -> server.select(sql, SCAN_TIMEOUT));
  }

  /** Rows that only an absent replica holds may have the highest versions of all. */
  private void requireWhole(TableId target) {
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

  private Version floor(TableDefinition source, ExistingTarget existing, Layout layout) {
    long highest = 0;
    for (Server server : group.replicates() ? group.healthy() : List.of(group.active())) {
      if (ServerGroup.exists(server, layout.target())) {
        String sql =
            "SELECT max(%s) FROM %s"
                .formatted(Sql.name(layout.versionColumn()), Sql.name(layout.target()));
        for (List<String> row : scan(server, sql)) {
          long found = Long.parseUnsignedLong(row.get(0));
          if (Long.compareUnsigned(found, HIGHEST_USABLE_VERSION) > 0) {
            throw existing.unsuitable(
                source,
                List.of("its versions reach " + row.get(0) + ", which leaves no room above"));
          }
          highest = Math.max(highest, found);
        }
      }
    }
    return new Version(highest + highest % 2);
  }

  private static ProblemException notCreated(
      TableDefinition source, TableId target, Capabilities server) {
    return new ProblemException(
        new Problem(
            Code.TARGET_UNSUITABLE,
            source.id(),
            "%s does not exist, and Baton can't create it on ClickHouse %s"
                .formatted(target, server.version()),
            "Create it by hand, then run \"baton resync %s\".".formatted(source.id())));
  }
}
