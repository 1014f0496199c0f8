package dev.baton.node.sink;

import dev.baton.coordinator.commit.Block;
import dev.baton.coordinator.commit.Ticket;
import dev.baton.coordinator.commit.Verdict;
import dev.baton.coordinator.io.Outcome;
import dev.baton.coordinator.io.Replica;
import dev.baton.coordinator.ledger.Digest;
import dev.baton.coordinator.ledger.Epoch;
import dev.baton.coordinator.ledger.Ledger;
import dev.baton.coordinator.ledger.Version;
import dev.baton.coordinator.problem.Code;
import dev.baton.coordinator.problem.Problem;
import dev.baton.coordinator.problem.ProblemException;
import dev.baton.coordinator.table.TableId;
import dev.baton.node.clickhouse.Capabilities;
import dev.baton.node.clickhouse.Fault;
import dev.baton.node.clickhouse.Server;
import dev.baton.node.clickhouse.ServerGroup;
import dev.baton.node.clickhouse.Spreader;
import dev.baton.node.clickhouse.Sql;
import dev.baton.node.clickhouse.Upload;
import dev.baton.node.util.Hashes;
import dev.baton.node.util.Threads;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;

/** Inserts encoded rows. Each attempt has a thread of its own; callers bound how many there are. */
public final class Sink {
  private final String cluster;
  private final ServerGroup group;
  private final Fences fences;
  private final Windows windows;
  private final Duration timeout;
  private final Timer inserts;
  private final Counter failures;
  private final ExecutorService threads = Executors.newCachedThreadPool(Threads.named("insert"));

  public Sink(
      String cluster, ServerGroup group, Fences fences, Duration timeout, MeterRegistry meters) {
    this.cluster = cluster;
    this.group = group;
    this.fences = fences;
    this.windows = new Windows(group);
    this.timeout = timeout;
    this.inserts =
        Timer.builder("baton.inserts").description("Acknowledged inserts").register(meters);
    this.failures =
        Counter.builder("baton.insert.failures")
            .description("Inserts that failed or went unanswered")
            .register(meters);
  }

  /** One table's streamed rows for each of its targets, which are inserted once under a ticket. */
  public Block block(List<Rows> parts) {
    Digest digest =
        new Digest(
            parts.stream()
                .map(rows -> Hashes.of(rows.pieces))
                .reduce((one, other) -> Hashes.of(one + other))
                .orElseThrow());
    return new Block() {
      @Override
      public TableId table() {
        return parts.get(0).source;
      }

      @Override
      public Digest digest() {
        return digest;
      }

      @Override
      public void send(Replica via, Ticket ticket, Consumer<Outcome<Verdict>> answer) {
        Optional<String> fence = fences.forStream(ticket.epoch(), ticket.end());
        CompletableFuture<Void> unused =
            parts.stream()
                .map(
                    rows ->
                        new Attempt(
                            rows,
                            ticket.epoch(),
                            ticket.start(),
                            fence,
                            Optional.of(ticket.token())))
                .map(attempt -> start(via, attempt))
                .reduce((one, other) -> one.thenCombine(other, Sink::worse))
                .orElseThrow()
                .thenAccept(answer);
      }
    };
  }

  /** A refusal is final whatever else happened; otherwise any doubt has all parts sent again. */
  private static Outcome<Verdict> worse(Outcome<Verdict> one, Outcome<Verdict> other) {
    boolean refused =
        other instanceof Outcome.Known<Verdict> known && known.value() instanceof Verdict.Refused;
    return refused || one.equals(new Outcome.Known<>(new Verdict.Acknowledged())) ? other : one;
  }

  /** One attempt at copied rows, which were read at {@code counter}. They may land repeatedly. */
  public CompletableFuture<Outcome<Verdict>> copy(
      Replica via, Rows rows, Version counter, Ledger ledger) {
    Optional<String> fence = fences.forCopy(ledger.epoch(), ledger.committed().rules());
    return start(via, new Attempt(rows, ledger.epoch(), counter, fence, Optional.empty()));
  }

  /**
   * Whether an insert of versions below {@code start} is still running on a reachable replica. The
   * fence is checked only as an insert begins, so such a one could land after a delete.
   */
  public boolean insertsBefore(TableId source, Version start) {
    String prefix = queryIdPrefix(source);
    String sql =
        "SELECT query_id FROM system.processes WHERE query_id LIKE " + Sql.text(prefix + "%");
    return group.healthy().stream()
        .flatMap(server -> server.select(sql).stream())
        .map(row -> row.get(0).substring(prefix.length()))
        .anyMatch(rest -> Long.parseLong(rest.substring(0, rest.indexOf('-'))) < start.value());
  }

  /** Whether any insert for these source tables is still running on a reachable replica. */
  public boolean isInserting(Collection<TableId> sources) {
    Set<String> prefixes = sources.stream().map(this::queryIdPrefix).collect(Collectors.toSet());
    int length = queryIdPrefix(sources.iterator().next()).length();
    String sql = "SELECT substring(query_id, 1, %d) FROM system.processes".formatted(length);
    return group.healthy().stream()
        .flatMap(server -> server.select(sql).stream())
        .anyMatch(row -> prefixes.contains(row.get(0)));
  }

  /**
   * Inserts what a query gives as one block, once under its token. Blocks, and throws what fails.
   *
   * @param query takes the WHERE clause that is its fence
   * @param mostRows a bound on its result
   */
  public void insertOnce(
      Server server,
      TableId source,
      Layout layout,
      UnaryOperator<String> query,
      long mostRows,
      String token,
      Ledger ledger) {
    Capabilities capabilities = group.capabilities(server.replica());
    Optional<String> fence = fences.forWork(ledger.epoch(), ledger.committed().rules());
    String sql =
        "INSERT INTO %s %s"
            .formatted(
                InsertStatement.target(layout),
                query.apply(InsertStatement.where(layout, fence, capabilities)));
    Map<String, String> settings =
        InsertStatement.settings(
            mostRows,
            Optional.of(token),
            group.quorum(server.replica(), layout.target()),
            capabilities);
    String queryId = queryId(source, ledger.committed().version(), ledger.epoch());
    try {
      group.await(
          server,
          () -> {
            server.insertSelect(sql, queryId, settings);
            return true;
          });
    } catch (Fault fault) {
      if (isFenced(fault)) {
        throw new ProblemException(
            Problem.of(
                Code.INSERT_DELAYED,
                "the replica in use is behind with the ledger or a schema change",
                "Baton keeps trying."),
            fault);
      }
      if (fault.kind() == Fault.Kind.MISSING
          && !group.replicates()
          && !ServerGroup.exists(server, layout.target())) {
        throw new ProblemException(rejected(source, fault, ""), fault);
      }
      throw fault;
    }
  }

  /** Goes an insert's way once, into a table that keeps nothing. */
  public void rehearse(Epoch epoch, Version end) {
    Server server = group.active();
    Capabilities capabilities = group.capabilities(server.replica());
    if (capabilities.modern()) {
      Layout layout =
          new Layout(new TableId("", ""), List.of(), List.of(), List.of(), "v", "d", Marker.NONE);
      String unused = InsertStatement.into(layout, fences.forStream(epoch, end), capabilities);
      server.insert(
          "FUNCTION null('n UInt8')",
          queryIdPrefix(layout.target()) + UUID.randomUUID(),
          InsertStatement.settings(1, Optional.empty(), 1, capabilities),
          new Upload(List.of(ByteBuffer.allocate(1))));
    }
  }

  private record Attempt(
      Rows rows, Epoch epoch, Version above, Optional<String> fence, Optional<String> token) {}

  private CompletableFuture<Outcome<Verdict>> start(Replica via, Attempt attempt) {
    Upload upload = new Upload(attempt.rows().pieces);
    CompletableFuture<Outcome<Verdict>> answer =
        CompletableFuture.supplyAsync(() -> insert(via, attempt, upload), threads);
    watch(upload, answer);
    return answer.exceptionally(failure -> Fault.of(via, failure).unknown());
  }

  /**
   * The socket's time-out does not cover an upload that nobody reads. One that still moves gets all
   * the time it needs: a recorded block can't be made smaller for a slow link.
   */
  private void watch(Upload upload, CompletableFuture<Outcome<Verdict>> answer) {
    long left = timeout.minus(upload.stalledFor()).toNanos();
    if (left <= 0) {
      answer.completeExceptionally(new TimeoutException());
      return;
    }
    var unused =
        answer
            .copy()
            .orTimeout(left, TimeUnit.NANOSECONDS)
            .whenComplete(
                (outcome, failure) -> {
                  if (!answer.isDone()) {
                    watch(upload, answer);
                  }
                });
  }

  private Outcome<Verdict> insert(Replica via, Attempt attempt, Upload upload) {
    Rows rows = attempt.rows();
    Capabilities capabilities = group.capabilities(via);
    String queryId = queryId(rows.source, attempt.above(), attempt.epoch());
    long started = System.nanoTime();
    try {
      String into = InsertStatement.into(rows.layout, attempt.fence(), capabilities);
      Map<String, String> settings =
          InsertStatement.settings(
              rows.count, attempt.token(), group.quorum(via, rows.layout.target()), capabilities);
      Consumer<Map<String, String>> insert =
          given -> group.server(via).insert(into, queryId, given, upload);
      if (attempt.token().isPresent()) {
        windows.insert(via, rows, settings, insert);
      } else {
        insert.accept(settings);
      }
      inserts.record(System.nanoTime() - started, TimeUnit.NANOSECONDS);
      return new Outcome.Known<>(new Verdict.Acknowledged());
    } catch (Fault fault) {
      failures.increment();
      return judge(group.server(via), attempt, fault);
    }
  }

  private Outcome<Verdict> judge(Server server, Attempt attempt, Fault fault) {
    Rows rows = attempt.rows();
    if (fault.kind() == Fault.Kind.REJECTED
        && group.replicates()
        && rows.layout.marker().exists()
        && !Targets.hasMarker(server, rows.layout)) {
      return Targets.isReplaced(group, rows.layout)
          ? new Outcome.Known<>(new Verdict.Refused(Targets.replaced(rows.source, rows.layout)))
          : fault.unknown();
    }
    if (isFenced(fault)) {
      return new Outcome.Known<>(new Verdict.Fenced());
    }
    if (fault.kind() == Fault.Kind.REJECTED
        || (fault.kind() == Fault.Kind.MISSING && isGone(server, attempt))) {
      String lacking =
          attempt.token().isEmpty()
              ? ""
              : "; its views may lack the versions above " + attempt.above();
      return new Outcome.Known<>(new Verdict.Refused(rejected(rows.source, fault, lacking)));
    }
    return fault.unknown();
  }

  /**
   * Whether the missing table is the target or one of its views', and is missing for good. What
   * only this replica lacks may yet come; the target is brought to it.
   */
  private boolean isGone(Server server, Attempt attempt) {
    // Fails if it is the ledger's table that is missing, which the next probe creates.
    attempt.fence().ifPresent(server::select);
    TableId target = attempt.rows().layout.target();
    return !group.replicates()
        || (!ServerGroup.exists(server, target)
            && !Spreader.bring(group, server, target)
            && group.healthy().size() == group.replicas().all().size());
  }

  private static boolean isFenced(Fault fault) {
    return fault.kind() == Fault.Kind.REJECTED
        && fault.reason().contains("Exception: " + InsertStatement.FENCED);
  }

  public static Problem rejected(TableId source, Fault fault, String consequence) {
    return new Problem(
        Code.TARGET_REJECTS,
        source,
        "ClickHouse refuses it: " + fault.reason() + consequence,
        "Mend the target or its view, then run \"baton resync %s\".".formatted(source));
  }

  /** {@link #insertsBefore} reads the version back. */
  private String queryId(TableId source, Version above, Epoch epoch) {
    return "%s%s-%s-%s".formatted(queryIdPrefix(source), above, epoch, UUID.randomUUID());
  }

  private String queryIdPrefix(TableId source) {
    return "baton-" + Hashes.of(cluster + "/" + Sql.path(source)) + "-";
  }
}
