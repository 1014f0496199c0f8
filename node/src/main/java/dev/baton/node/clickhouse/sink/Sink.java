package dev.baton.node.clickhouse.sink;

import dev.baton.coordinator.commit.Ticket;
import dev.baton.coordinator.commit.Verdict;
import dev.baton.coordinator.io.Outcome;
import dev.baton.coordinator.io.Replica;
import dev.baton.coordinator.ledger.Epoch;
import dev.baton.coordinator.ledger.Ledger;
import dev.baton.coordinator.ledger.Version;
import dev.baton.coordinator.problem.Code;
import dev.baton.coordinator.problem.Problem;
import dev.baton.coordinator.problem.ProblemException;
import dev.baton.coordinator.table.TableId;
import dev.baton.node.clickhouse.Fault;
import dev.baton.node.clickhouse.Inserts;
import dev.baton.node.clickhouse.Server;
import dev.baton.node.clickhouse.ServerGroup;
import dev.baton.node.clickhouse.Sql;
import dev.baton.node.clickhouse.SqlClient;
import dev.baton.node.clickhouse.Upload;
import dev.baton.node.codec.CheckedCast;
import dev.baton.node.config.StreamName;
import dev.baton.node.targets.Layout;
import dev.baton.node.targets.Marker;
import dev.baton.node.targets.Rows;
import dev.baton.node.targets.TargetDatabase;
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
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import java.util.function.IntConsumer;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Inserts encoded rows. Each attempt has a thread of its own; callers bound how many there are. */
public final class Sink {

  private final StreamName stream;
  private final ServerGroup group;
  private final Fences fences;
  private final DeduplicationWindows windows;
  private final InsertFailures insertFailures;
  private final UnansweredInserts unanswered = new UnansweredInserts();
  private final Duration timeout;
  private final MeterRegistry meters;
  private final Timer inserts;
  private final Counter failures;
  private final ExecutorService threads = Executors.newCachedThreadPool(Threads.named("insert"));

  public Sink(
      StreamName stream, ServerGroup group, Fences fences, Duration timeout, MeterRegistry meters) {
    this.stream = stream;
    this.group = group;
    this.fences = fences;
    this.windows = new DeduplicationWindows(group);
    this.insertFailures = new InsertFailures(group);
    this.timeout = timeout;
    this.meters = meters;
    this.inserts =
        Timer.builder("baton.inserts").description("Acknowledged inserts").register(meters);
    this.failures =
        Counter.builder("baton.insert.failures")
            .description("Inserts that failed or went unanswered")
            .register(meters);
  }

  /** For the servers of another shard. */
  public Sink on(ServerGroup shard) {
    return new Sink(stream, shard, fences, timeout, meters);
  }

  /**
   * One attempt at one target's part of a streamed block, which is inserted once under a ticket.
   */
  public TargetDatabase.Insert insertStreamed(
      Replica via, Rows rows, Ticket ticket, CompletableFuture<Boolean> finish) {
    Optional<String> fence = fences.forStream(ticket.epoch(), ticket.end());
    Attempt attempt =
        new Attempt(rows, ticket.epoch(), ticket.start(), fence, Optional.of(ticket.token()));
    Upload upload = new Upload(rows.pieces(), finish);
    return new TargetDatabase.Insert(start(via, attempt, upload), upload::stalledFor);
  }

  /**
   * One attempt at copied or spooled rows, whose versions lie above {@code start}. Without a token
   * they may land repeatedly.
   */
  public CompletableFuture<Outcome<Verdict>> insertUnder(
      Replica via, Rows rows, Version start, Optional<String> token, Ledger ledger) {
    Optional<String> fence = fences.forSnapshot(ledger.epoch(), ledger.committed().catalogId());
    return start(
        via, new Attempt(rows, ledger.epoch(), start, fence, token), new Upload(rows.pieces()));
  }

  /** One attempt at rows of one of Baton's own tables, where late and repeated ones do no harm. */
  public CompletableFuture<Outcome<Verdict>> insertUnguarded(Replica via, Rows rows, Epoch epoch) {
    return start(
        via,
        new Attempt(rows, epoch, Version.ZERO, Optional.empty(), Optional.empty()),
        new Upload(rows.pieces()));
  }

  /**
   * Whether an insert of versions below {@code start} is still running on a reachable replica. The
   * fence is checked only as an insert begins, so such a one could land after a delete.
   */
  public boolean hasRunningInsertBelow(TableId source, Version start) {
    String prefix = queryIdPrefix(source);
    return running(List.of(source))
        .filter(this::isOwn)
        .map(id -> id.substring(prefix.length()))
        .anyMatch(rest -> Long.parseLong(rest.substring(0, rest.indexOf('-'))) < start.value());
  }

  /** Whether any insert for these source tables is still running on a reachable replica. */
  public boolean isInserting(Collection<TableId> sources) {
    return running(sources).anyMatch(this::isOwn);
  }

  /** The same for the inserts of all sources that share these queues' targets. */
  public boolean isAnySourceInserting(Collection<TableId> queues) {
    return running(queues).findAny().isPresent();
  }

  /**
   * The markers of the targets in which an insert may have landed after a later change, since its
   * replica was away. Each is given once, when that replica is back and the insert over.
   */
  public Set<String> takeLateTargets() {
    Set<TableId> sources = unanswered.overtaken();
    return group.allAnswer() && (sources.isEmpty() || !isInserting(sources))
        ? unanswered.takeOvertaken()
        : Set.of();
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
      Supplier<Ledger> under) {
    IntConsumer insert =
        quorum -> {
          Ledger ledger = under.get();
          Optional<String> fence =
              fences.forDdlStep(ledger.epoch(), ledger.committed().catalogId());
          server.execute(
              "INSERT INTO %s %s %s"
                  .formatted(
                      Sql.name(layout.target()),
                      InsertStatement.columns(layout),
                      query.apply(InsertStatement.where(layout, fence, server, List.of()))),
              settings(
                  server,
                  Inserts.forOneBlock(mostRows, Optional.of(token), quorum),
                  queryId(source, ledger.committed().version(), ledger.epoch())));
        };
    try {
      // It may be a repeat, which is acknowledged also if the first attempt's quorum has failed.
      if (Acknowledgement.await(group, server, layout.target(), insert)) {
        boolean unused = Acknowledgement.await(group, server, layout.target(), insert);
      }
    } catch (Fault fault) {
      if (InsertStatement.isFenced(fault) || InsertStatement.isBehind(fault)) {
        group.readViews(server);
        throw new ProblemException(InsertFailures.behind(server, layout), fault);
      }
      if (fault.kind() == Fault.Kind.MISSING
          && !group.replicates()
          && !server.has(layout.target())) {
        throw new ProblemException(rejected(source, fault), fault);
      }
      if (!fault.answered()) {
        unanswered.add(source, layout);
      }
      throw fault;
    } catch (ProblemException lost) {
      unanswered.add(source, layout);
      throw lost;
    }
  }

  /**
   * Goes an insert's way with its settings, into a table that keeps nothing.
   *
   * @param strings in RowBinary
   */
  public static void tryInsert(Server server, Optional<String> token, List<ByteBuffer> strings) {
    server
        .unpinned()
        .insert(
            "FUNCTION null('piece String')",
            "",
            settings(server, Inserts.forOneBlock(1, token, 1), "baton-" + UUID.randomUUID()),
            new Upload(strings));
  }

  /** Runs the code of an insert once, and writes nothing. */
  public void warmUp(Epoch epoch, Version end) {
    Server server = group.active();
    Layout layout =
        new Layout(new TableId("", ""), List.of(), List.of(), List.of(), "v", "d", Marker.NONE);
    String unused = InsertStatement.fromInput(layout, fences.forStream(epoch, end), server);
    tryInsert(server, Optional.empty(), List.of(ByteBuffer.allocate(1)));
  }

  private record Attempt(
      Rows rows, Epoch epoch, Version above, Optional<String> fence, Optional<String> token) {}

  private CompletableFuture<Outcome<Verdict>> start(Replica via, Attempt attempt, Upload upload) {
    CompletableFuture<Outcome<Verdict>> answer =
        CompletableFuture.supplyAsync(() -> insert(via, attempt, upload), threads);
    watch(upload, answer);
    return answer.exceptionally(
        failure -> {
          if (!upload.isCancelled()) {
            failures.increment();
          }
          noteUnanswered(attempt);
          return failure.getCause() instanceof ProblemException known
              ? new Outcome.Unknown<>(known.problem(), known instanceof Fault)
              : new Outcome.Unknown<>(Fault.of(via, failure).problem(), true);
        });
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
    TableId target = rows.layout().target();
    Server server = group.writer(via, target);
    try {
      Verdict verdict =
          server.orSibling(
              sibling -> group.hasViews(sibling, target),
              client -> send(server, client, attempt, upload));
      return new Outcome.Known<>(verdict);
    } catch (Fault fault) {
      failures.increment();
      if (!fault.answered()) {
        noteUnanswered(attempt);
      }
      return insertFailures.judge(
          via, server, rows, attempt.fence(), fault, attempt.token().isPresent());
    }
  }

  /** {@code client} leads to the server, or to a sibling that is as good. */
  private Verdict send(Server server, SqlClient client, Attempt attempt, Upload upload) {
    Rows rows = attempt.rows();
    TableId target = rows.layout().target();

    String source = InsertStatement.fromInput(rows.layout(), attempt.fence(), server);
    Consumer<Map<String, String>> insert =
        given -> client.insert(Sql.name(target), source, given, upload);
    IntConsumer withQuorum =
        quorum -> {
          Map<String, String> settings =
              settings(
                  server,
                  Inserts.forOneBlock(rows.count(), attempt.token(), quorum),
                  queryId(rows.source(), attempt.above(), attempt.epoch()));
          if (!rows.layout().kept().isEmpty()) {
            settings.putAll(server.known(CheckedCast.SETTINGS));
          }
          if (attempt.token().isPresent()) {
            windows.insert(server, rows, settings, insert);
          } else {
            insert.accept(settings);
          }
        };
    boolean awaitedQuorum;
    try {
      awaitedQuorum = Acknowledgement.await(group, server, target, withQuorum);
    } catch (Fault fault) {
      if (!InsertStatement.isFenced(fault)) {
        throw fault;
      }
      failures.increment();
      return new Verdict.Fenced();
    }
    inserts.record(upload.age());
    insertFailures.succeeded(rows);
    return new Verdict.Acknowledged(awaitedQuorum);
  }

  /** A late block with a token is dropped as a repeat. */
  private void noteUnanswered(Attempt attempt) {
    if (attempt.token().isEmpty()) {
      unanswered.add(attempt.rows().source(), attempt.rows().layout());
    }
  }

  /** The ids of the inserts for these tables that the reachable replicas are running. */
  private Stream<String> running(Collection<TableId> sources) {
    Set<String> prefixes = sources.stream().map(this::queryIdPrefix).collect(Collectors.toSet());
    int length = prefixes.iterator().next().length();
    String sql =
        "SELECT query_id FROM system.processes WHERE query_id LIKE 'baton-%%' AND length(query_id) > %d"
            .formatted(length);
    List<Server> servers = group.replicates() ? group.alive() : group.healthy();
    if (group.replicates() && !group.allAnswer()) {
      unanswered.overtake(sources);
    }
    return Stream.concat(Stream.of(group.active()), servers.stream())
        .distinct()
        .flatMap(server -> server.select(sql).stream())
        .map(row -> row.get(0))
        .filter(id -> prefixes.contains(id.substring(0, length)));
  }

  private static Map<String, String> settings(
      Server server, Map<String, String> wanted, String queryId) {
    Map<String, String> settings = new TreeMap<>(server.known(wanted));
    settings.put(SqlClient.QUERY_ID, queryId);
    return settings;
  }

  /** The problem that halts a table, if this failure is the table's own and will not pass. */
  public static Optional<Problem> refusal(TableId source, ProblemException failure) {
    return failure instanceof Fault fault && fault.kind() == Fault.Kind.REJECTED
        ? Optional.of(rejected(source, fault))
        : Optional.of(failure.problem()).filter(problem -> problem.scope() == Problem.Scope.TABLE);
  }

  static Problem rejected(TableId source, Fault fault) {
    return new Problem(
        fault.reason().contains(CheckedCast.REFUSAL) ? Code.TARGET_UNSUITABLE : Code.TARGET_REJECTS,
        source,
        "ClickHouse refuses it: " + fault.reason(),
        "Fix the target or its view, then run \"baton resync %s\".".formatted(source));
  }

  /** {@link #hasRunningInsertBelow} reads the version back. */
  private String queryId(TableId source, Version above, Epoch epoch) {
    return "%s%s-%s-%s%s"
        .formatted(queryIdPrefix(source), above, epoch, UUID.randomUUID(), queryIdSuffix());
  }

  private boolean isOwn(String queryId) {
    return queryId.endsWith(queryIdSuffix());
  }

  private String queryIdSuffix() {
    return stream.sharesTargets() ? ":" + stream.source() : "";
  }

  private String queryIdPrefix(TableId source) {
    return "baton-" + Hashes.of(stream.cluster() + "/" + Sql.path(source)) + "-";
  }
}
