package dev.baton.node.clickhouse.store;

import com.google.common.collect.ImmutableMap;
import dev.baton.coordinator.io.Outcome;
import dev.baton.coordinator.io.Replica;
import dev.baton.coordinator.ledger.CatalogId;
import dev.baton.coordinator.ledger.Epoch;
import dev.baton.coordinator.ledger.Ledger;
import dev.baton.coordinator.ledger.LedgerStore;
import dev.baton.coordinator.ledger.Version;
import dev.baton.coordinator.problem.Code;
import dev.baton.coordinator.problem.Problem;
import dev.baton.coordinator.problem.ProblemException;
import dev.baton.coordinator.table.TableId;
import dev.baton.node.clickhouse.Fault;
import dev.baton.node.clickhouse.Server;
import dev.baton.node.clickhouse.ServerGroup;
import dev.baton.node.clickhouse.Sql;
import dev.baton.node.clickhouse.SqlClient;
import dev.baton.node.clickhouse.sink.Fences;
import dev.baton.node.util.Threads;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Collectors;

/** The ledger as one row of a KeeperMap table, which every replica sees alike. */
public final class KeeperMapLedger implements LedgerStore, Fences {
  /** Short, since a repeated request is harmless and the stream stands still meanwhile. */
  private static final Duration TIMEOUT = Duration.ofSeconds(3);

  /** Without strict mode an UPDATE is no compare-and-set, and an INSERT overwrites. */
  static final Map<String, String> STRICT =
      Map.of("keeper_map_strict_mode", "1", "async_insert", "0");

  /**
   * In characters. Many hundreds of tables, or a long GTID set, exceed ClickHouse's default limit.
   */
  private static final int LONG_STATEMENT = 128 << 10;

  private static final Map<String, String> STRICT_AND_LONG =
      ImmutableMap.<String, String>builder()
          .putAll(STRICT)
          .put("max_query_size", "2000000")
          .buildOrThrow();

  private static final int INVALID_STATE = 668;

  private final String cluster;
  private final ServerGroup group;
  private final TableId table;

  private final Timer writes;
  private final ExecutorService threads = Executors.newCachedThreadPool(Threads.named("ledger"));

  /** The row as it was last read, as text. */
  private volatile Map<String, String> lastRead = Map.of();

  public KeeperMapLedger(String cluster, ServerGroup group, TableId table, MeterRegistry meters) {
    this.cluster = cluster;
    this.group = group;
    this.table = table;

    this.writes =
        Timer.builder("baton.ledger.writes")
            .description("Ledger writes, read back")
            .register(meters);
  }

  /** Each replica needs the table, though all of them are windows on one place in Keeper. */
  public void create(Server server) {
    try {
      if (!server.has(table)) {
        group
            .ddl()
            .create(
                List.of(server),
                "TABLE",
                table,
                "(%s) ENGINE = KeeperMap(%s) PRIMARY KEY name"
                    .formatted(LedgerRow.DEFINITION, Sql.text("/baton/" + Sql.path(table))));
      }
    } catch (Fault fault) {
      if (fault.kind() == Fault.Kind.REJECTED || fault.reason().contains("NO_ELEMENTS_IN_CONFIG")) {
        throw noKeeperMap(server, fault.reason());
      }
      throw fault;
    }
    requireOwn(server);
  }

  /** Refuses a table of the configured name that is somebody else's. */
  public void requireOwn(Server server) {
    InternalTable.require(server, table, "write_id", "offset.storage.jdbc.offset.table.name");
  }

  /**
   * Throws if a server could not create the table. No system table tells that, so it is asked for
   * one in a Keeper that does not exist, which it refuses for one reason or the other.
   *
   * @return false if Baton's user has no database to ask in
   */
  public boolean requirePossible(Server server) {

    if (lacksKeeper(server)) {
      throw noKeeperMap(server, "it has no Keeper");
    }
    for (String database : List.of(table.database(), "default")) {
      try {
        server.execute(
            "CREATE TABLE %s.baton_check (k UInt8) ENGINE = KeeperMap('baton_no_such_keeper:/check') PRIMARY KEY k"
                .formatted(Sql.name(database)));
      } catch (Fault fault) {
        if (fault.reason().matches(".*(keeper_map_path_prefix|UNKNOWN_STORAGE).*")) {
          throw noKeeperMap(server, fault.reason());
        } else if (fault.reason().contains("baton_no_such_keeper")) {
          return true;
        } else if (!fault.answered()) {
          throw fault;
        }
      }
    }
    return false;
  }

  /** False too where the server doesn't tell, or not this user. */
  private static boolean lacksKeeper(Server server) {
    try {
      return !server.has(new TableId("system", "zookeeper"))
          && !server
              .select(
                  "SELECT 1 FROM system.server_settings WHERE name = 'keeper_hosts' AND value = ''")
              .isEmpty();
    } catch (Fault fault) {
      if (!fault.answered()) {
        throw fault;
      }
      return false;
    }
  }

  /** What a failed request to the ledger means. */
  public static Problem problem(Fault fault) {
    if (fault.is(INVALID_STATE)) {
      return Problem.of(
          Code.LEDGER_UNREACHABLE,
          "Keeper has lost the ledger's table: " + fault.summary(),
          "If Keeper's data was wiped, follow \"Keeper has lost its data\" in docs/runbook.md.");
    }
    return fault.kind() == Fault.Kind.DENIED || fault.kind() == Fault.Kind.LIMITED
        ? fault.problem()
        : Problem.of(
            Code.LEDGER_UNREACHABLE,
            "the ledger does not answer through " + fault.summary(),
            "Baton keeps trying. Check ClickHouse, and the Keeper that it uses.");
  }

  /** Reads it through the server in use. Blocks. */
  public Ledger fetch() {
    return group.active().orSibling(any -> true, this::fetch);
  }

  /** Blocks. */
  public Ledger fetch(SqlClient server) {
    String sql = "SELECT * FROM %s WHERE name = %s".formatted(Sql.name(table), Sql.text(cluster));
    Map<String, String> row =
        server.selectNamed(sql, TIMEOUT).stream().findFirst().orElse(Map.of());
    lastRead = row;
    return row.isEmpty()
        ? Ledger.ABSENT
        : LedgerRow.decode(column -> Objects.requireNonNull(row.get(column)));
  }

  /** Prepares the write of a ledger, and doesn't send it. */
  public void warmUp(Ledger next) {
    String unused = statement(next);
  }

  @Override
  public void read(Replica via, Consumer<Outcome<Ledger>> answer) {
    threads.execute(() -> answer.accept(outcome(via, this::fetch)));
  }

  @Override
  public void swap(Replica via, Ledger next, Consumer<Outcome<Ledger>> answer) {
    threads.execute(() -> answer.accept(outcome(via, server -> swap(server, next))));
  }

  @Override
  public Optional<String> forStream(Epoch epoch, Version end) {
    return fence(epoch, "version < " + end);
  }

  @Override
  public Optional<String> forSnapshot(Epoch epoch, CatalogId catalogId) {
    return fence(epoch, "paused = 0 AND rules = " + Sql.text(catalogId.id()));
  }

  @Override
  public Optional<String> forDdlStep(Epoch epoch, CatalogId catalogId) {
    return fence(epoch, "rules = " + Sql.text(catalogId.id()));
  }

  private Optional<String> fence(Epoch epoch, String condition) {
    return Optional.of(
        "SELECT count() FROM %s WHERE name = %s AND epoch = %s AND %s"
            .formatted(Sql.name(table), Sql.text(cluster), epoch, condition));
  }

  /** Blocks, and gives the row as it is afterwards, whoever wrote it. */
  public Ledger swap(SqlClient server, Ledger next) {
    long started = System.nanoTime();
    try {
      String sql = statement(next);
      server.execute(sql, sql.length() < LONG_STATEMENT ? STRICT : STRICT_AND_LONG, TIMEOUT);
    } catch (Fault fault) {
      // Losing a race shows as an error from Keeper. Then the row is ahead, and tells who won.
      if (fault.answered()) {
        Ledger found = fetch(server);
        if (found.revision() >= next.revision()) {
          return found;
        }
      }
      throw fault;
    }
    // An UPDATE that matched nothing is acknowledged too.
    Ledger found = fetch(server);
    writes.record(System.nanoTime() - started, TimeUnit.NANOSECONDS);
    return found;
  }

  private String statement(Ledger next) {
    Map<String, Object> row = LedgerRow.encode(next);
    if (next.revision() == 1) {
      row.put("name", cluster);
      return Sql.insert(table, List.of(row));
    }
    String same = "revision = " + (next.revision() - 1);
    Map<String, String> before = lastRead;
    if (Long.toString(next.revision() - 1).equals(before.get("revision"))) {
      // ClickHouse takes a millisecond or two for each column that an UPDATE names.
      row.entrySet().removeIf(it -> it.getValue().toString().equals(before.get(it.getKey())));
      same += " AND write_id = " + Sql.text(Objects.requireNonNull(before.get("write_id")));
    }
    return "ALTER TABLE %s UPDATE %s WHERE name = %s AND %s"
        .formatted(
            Sql.name(table),
            row.entrySet().stream()
                .map(column -> column.getKey() + " = " + Sql.literal(column.getValue()))
                .collect(Collectors.joining(", ")),
            Sql.text(cluster),
            same);
  }

  private Outcome<Ledger> outcome(Replica via, Function<SqlClient, Ledger> request) {
    try {
      Server server = group.server(via);
      try {
        return new Outcome.Known<>(server.orSibling(any -> true, request));
      } catch (Fault fault) {
        return server.failed(via, fault, problem(fault));
      }
    } catch (ProblemException e) {
      return new Outcome.Unknown<>(e.problem(), false);
    }
  }

  private static ProblemException noKeeperMap(Server server, String why) {
    return new ProblemException(
        Code.CLICKHOUSE_MISCONFIGURED,
        "ClickHouse at %s can't hold a KeeperMap table: %s".formatted(server.replica(), why),
        "Give it <zookeeper> and <keeper_map_path_prefix> in its configuration, or point"
            + " offset.storage.jdbc.url at a server that has them.");
  }
}
