package dev.baton.node.clickhouse.verify;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.baton.node.checksum.ComparedColumn;
import dev.baton.node.checksum.VerifyException;
import dev.baton.node.clickhouse.Fault;
import dev.baton.node.clickhouse.Server;
import dev.baton.node.clickhouse.ServerGroup;
import dev.baton.node.clickhouse.Sql;
import dev.baton.node.clickhouse.SqlClient;
import dev.baton.node.clickhouse.sink.TargetTables;
import dev.baton.node.codec.Masking;
import dev.baton.node.codec.SessionZone;
import dev.baton.node.schema.Column;
import dev.baton.node.schema.ExactDates;
import dev.baton.node.schema.TableDefinition;
import dev.baton.node.targets.Layout;
import dev.baton.node.targets.TargetDatabase;
import dev.baton.node.util.Deadline;
import dev.baton.node.util.Poll;
import dev.baton.node.util.Threads;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Runs the queries on one target, through the replica in use, and on shards through its Distributed
 * table.
 */
public final class TargetReader {
  /** Takes a row whose values need no unescaping. */
  public interface RowHandler {
    void accept(String[] row) throws SQLException, InterruptedException;
  }

  private static final Duration SCAN_TIMEOUT = Duration.ofHours(12);
  private static final Duration FETCH_PATIENCE = Duration.ofSeconds(30);
  private static final long BLOCK_BYTES = 16 << 20;

  public final TargetTable table;
  final TableDefinition definition;
  final Layout layout;
  private final Runnable check;
  private final Masking masking;
  private final ServerGroup group;
  private final Server server;
  private final Map<String, String> settings = new TreeMap<>();

  TargetReader(
      ServerGroup group,
      TableDefinition definition,
      Layout layout,
      Masking masking,
      Runnable check) {
    this.masking = masking;
    this.group = group;
    this.definition = definition;
    this.check = check;
    this.server = group.active();
    this.layout = layout;
    this.table = TargetTable.read(server, layout.target());
    // Whatever the user's profile says: an answer must be whole and fresh, and leave the server
    // room.
    Stream.of(
            "max_execution_time",
            "max_result_rows",
            "max_result_bytes",
            "max_rows_to_read",
            "max_rows_to_group_by",
            "limit",
            "final",
            "use_query_cache",
            "use_query_condition_cache",
            "use_skip_indexes",
            "skip_unavailable_shards",
            "optimize_skip_unused_shards",
            "distributed_group_by_no_merge",
            "do_not_merge_across_partitions_select_final")
        .forEach(off -> settings.put(off, "0"));
    Stream.of("max_query_size", "max_ast_elements", "max_expanded_ast_elements")
        .forEach(limit -> settings.put(limit, Integer.toString(64 << 20)));
    Stream.of("max_bytes_before_external_group_by", "max_bytes_before_external_sort")
        .forEach(limit -> settings.put(limit, Integer.toString(256 << 20)));
    settings.put("max_threads", "2");
    // Not a replica that has just come back.
    settings.put("max_replica_delay_for_distributed_queries", "1");
    settings.put(
        "max_block_size",
        Long.toString(Math.max(16, Math.min(65_536, BLOCK_BYTES / (table.rowBytes() + 1)))));
    settings.put("select_sequential_consistency", table.engine().startsWith("Shared") ? "1" : "0");
    settings.keySet().retainAll(server.capabilities().settings());
  }

  /** The columns that the target is sent, with the types that it has for them. */
  public List<ComparedColumn> fields() {
    return fields(layout.columns());
  }

  /** Those of these names, in any letter case. */
  public List<ComparedColumn> fields(List<String> names) {
    Map<String, Column> columns = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    planned().columns().forEach(column -> columns.put(column.name(), column));
    return names.stream().map(name -> field(Objects.requireNonNull(columns.get(name)))).toList();
  }

  public Layout layout() {
    return layout;
  }

  /** For rows that were read from the target, in its own types. */
  public Layout asStored() {
    return new Layout(
            layout.target(),
            layout.columns(),
            layout.columns().stream().map(table::type).toList(),
            layout.identity(),
            layout.versionColumn(),
            layout.flagColumn(),
            layout.marker())
        .with(layout.mapping());
  }

  /** Its definition with the companions of its dates. */
  TableDefinition planned() {
    return ExactDates.extend(definition, ExactDates.datesOf(definition, layout.columns()));
  }

  private ComparedColumn field(Column column) {
    Column date = ExactDates.dateOf(definition, column.name()).orElse(null);
    String value = SessionZone.select(definition, date == null ? column : date);
    boolean hashed = masking.columns().contains(column.name());
    return new ComparedColumn(
        hashed ? Masking.masked(column) : column,
        table.type(column.name()),
        "",
        layout.encoding(column.name()),
        hashed ? masking.select(column, value) : value,
        date);
  }

  /** The condition that the rows of its own source meet. */
  String ownRows() {
    return TargetTables.ownRows(layout);
  }

  /** By ClickHouse's clock, in seconds. */
  public long now() {
    return Long.parseLong(server.value("SELECT toUInt32(now())"));
  }

  /** The highest version that the counter can be raised above. */
  public long highestVersion() throws SQLException, InterruptedException {
    AtomicLong highest = new AtomicLong();
    select(
        "SELECT max(%1$s) FROM %2$s WHERE %1$s <= %3$d AND %4$s"
            .formatted(
                Sql.name(layout.versionColumn()),
                Sql.name(layout.whole()),
                TargetDatabase.HIGHEST_USABLE_VERSION,
                ownRows()),
        row -> highest.set(Long.parseLong(row[0])));
    return highest.get();
  }

  /** Waits until this replica holds every row that was inserted, but those that are lost. */
  public void awaitFetches() throws InterruptedException {
    if (!server.equals(group.active())) {
      throw VerifyException.passing("the replica in use keeps changing");
    }
    Deadline deadline = Deadline.after(FETCH_PATIENCE);
    for (Server each : table.engine().startsWith("Replicated") ? readable() : List.<Server>of()) {
      if (!Poll.until(deadline, () -> PendingFetches.hasCaughtUp(each, layout.target()))) {
        throw new VerifyException(
            VerifyException.Kind.TABLE,
            each.replica() + " has yet to fetch rows from other replicas");
      }
    }
  }

  /** A Distributed table may read any replica of a shard. */
  private List<Server> readable() {
    return layout.sharding().isEmpty()
        ? List.of(server)
        : IntStream.rangeClosed(1, layout.shards())
            .boxed()
            .flatMap(shard -> group.shard(shard).healthy().stream())
            .toList();
  }

  void select(String sql, RowHandler handler) throws SQLException, InterruptedException {
    try (BufferedReader lines =
        new BufferedReader(new InputStreamReader(open(sql, SqlClient.Format.TEXT), UTF_8))) {
      for (String line = lines.readLine(); line != null; line = lines.readLine()) {
        handler.accept(line.split("\t", -1));
      }
    } catch (NumberFormatException e) {
      // As when a column has become Nullable since its type was read.
      throw VerifyException.passing(
          "its target keeps changing, and gave no number where one was due");
    } catch (IOException e) {
      throw Fault.of(server.replica(), e);
    }
  }

  byte[] rowBinary(String sql) {
    try (InputStream rows = open(sql, SqlClient.Format.BINARY)) {
      return rows.readAllBytes();
    } catch (IOException e) {
      throw Fault.of(server.replica(), e);
    }
  }

  private InputStream open(String sql, SqlClient.Format format) {
    CompletableFuture<InputStream> answer =
        CompletableFuture.supplyAsync(
            () -> server.open(sql, format, SCAN_TIMEOUT, settings),
            work -> Threads.start("verify-query", work));
    try {
      return server.await(answer, check);
    } catch (RuntimeException givenUp) {
      CompletableFuture<Void> unused = answer.thenAccept(Server::discard);
      throw givenUp;
    }
  }
}
