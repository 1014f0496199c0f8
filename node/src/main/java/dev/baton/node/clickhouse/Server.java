package dev.baton.node.clickhouse;

import com.google.common.base.Throwables;
import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.common.collect.Maps;
import com.google.common.io.Closeables;
import dev.baton.coordinator.io.Outcome;
import dev.baton.coordinator.io.Replica;
import dev.baton.coordinator.problem.Code;
import dev.baton.coordinator.problem.Problem;
import dev.baton.coordinator.problem.ProblemException;
import dev.baton.node.util.Deadline;
import dev.baton.node.util.Threads;
import java.io.BufferedInputStream;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.SocketTimeoutException;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * One ClickHouse server, from its admission until it fails a probe. One that comes back is another
 * {@code Server}. Every request reaches this very server, and is given up with a {@link
 * ProblemException} once the server is lost, so no caller waits for one that hangs.
 */
public final class Server extends SqlClient {
  private static final ExecutorService REQUESTS =
      Executors.newCachedThreadPool(Threads.named("request"));

  /** For a statement that may take as long as its server stays healthy. */
  public static final Duration NO_TIMEOUT = Duration.ofDays(1);

  /** A socket's time-out covers only the answer. This much more is allowed for the request. */
  private static final Duration TO_SEND = Duration.ofSeconds(10);

  /** How long a server may fail its probes before {@link #executeLong} gives it up. */
  private static final Duration LONG_ABSENCE = Duration.ofSeconds(30);

  private static final int READ_AHEAD = 256 << 10;

  private static final Map<String, String> ALWAYS = Map.of("use_query_cache", "0");

  private final Backends backends;
  private final PinnedClient pinned;
  private final SqlClient unpinned;
  private final Capabilities capabilities;
  private final Cache<String, String> engines =
      CacheBuilder.newBuilder().expireAfterWrite(Duration.ofSeconds(1)).build();

  private volatile ViewGraph views = ViewGraph.EMPTY;
  private volatile ProbeResult probe;
  private volatile Topology topology = Topology.NONE;
  private volatile @Nullable Problem requestFailure;
  private volatile @Nullable Problem loss;

  Server(Backends backends, PinnedClient pinned, Capabilities capabilities, ProbeResult probe) {
    super(backends.endpoint());
    this.backends = backends;
    this.pinned = pinned;
    this.capabilities = capabilities;
    this.probe = probe;
    this.requestFailure =
        Problem.of(
            Code.CLICKHOUSE_UNREACHABLE,
            "ClickHouse at %s is being prepared".formatted(replica()),
            "Baton keeps trying.");
    this.unpinned =
        new SqlClient(endpoint) {
          @Override
          <T> T send(
              Map<String, String> settings,
              Duration timeout,
              Function<Map<String, String>, T> request) {
            return watch(
                endpoint.anyServer(), settings, timeout, request, Server.this::requireAlive);
          }
        };
  }

  public Capabilities capabilities() {
    return capabilities;
  }

  /** As it was a moment ago. */
  public Topology topology() {
    return topology;
  }

  void setTopology(Topology latest) {
    topology = latest;
  }

  /** The same for each address that leads to it. */
  String name() {
    return topology.shard() + "/" + capabilities.name();
  }

  /** Its materialized views, as they were a moment ago. */
  public ViewGraph views() {
    return views;
  }

  /**
   * The engine of a database, if it has that. A schema change asks often, so it is kept a moment.
   */
  public Optional<String> databaseEngine(String database) {
    Optional<String> engine =
        Optional.ofNullable(engines.getIfPresent(database))
            .or(
                () ->
                    select("SELECT engine FROM system.databases WHERE name = " + Sql.text(database))
                        .stream()
                        .map(row -> row.get(0))
                        .findFirst());
    engine.ifPresent(known -> engines.asMap().putIfAbsent(database, known));
    return engine;
  }

  /** Those of the settings that it has. */
  public Map<String, String> known(Map<String, String> settings) {
    return Maps.filterKeys(settings, capabilities.settings()::contains);
  }

  /** Sends to whichever server its address leads to. */
  public SqlClient unpinned() {
    return unpinned;
  }

  /**
   * Makes requests that any server behind the address may run, provided that all are fit and {@code
   * suit}. That spares a load balancer the detours to this one.
   */
  public <T> T orSibling(Predicate<Server> suit, Function<SqlClient, T> requests) {
    if (!backends.areInterchangeable(suit)) {
      return requests.apply(this);
    }
    try {
      return requests.apply(unpinned);
    } catch (Fault fault) {
      if (!backends.isBalanced()) {
        throw fault;
      }
      // Nobody knows whose fault that was. The next attempt goes to a known server.
      backends.pin();
      throw new ProblemException(fault.problem(), fault);
    }
  }

  /**
   * The outcome of a request for {@code via} that is safe to repeat, and that this server has
   * failed. It is not used again before it has passed a probe, unless it was merely busy, or the
   * request met a limit.
   */
  public <T> Outcome<T> failed(Replica via, Fault fault, Problem why) {
    if (fault.kind() != Fault.Kind.BUSY && fault.kind() != Fault.Kind.LIMITED) {
      requestFailure = why;
      backends.demote(this);
    }
    return new Outcome.Unknown<>(why, via.equals(replica()) && backends.fit().isEmpty());
  }

  /** Waits for work that rests on this server. {@code check} may end the wait by throwing. */
  public <T> T await(CompletableFuture<T> answer, Runnable check) {
    return poll(
        answer,
        () -> {
          check.run();
          requireAlive();
        });
  }

  /**
   * Runs a statement that may take hours. Its load may make the server miss a probe, which does not
   * end it.
   */
  public void executeLong(String sql, Map<String, String> settings) {
    String unused =
        sendPinned(
            settings,
            NO_TIMEOUT,
            all -> endpoint.query(sql, all, NO_TIMEOUT),
            () -> {
              Server now = current();
              if (System.nanoTime() - now.probe().takenAt() > LONG_ABSENCE.toNanos()) {
                now.requireAlive();
              }
            });
  }

  /** The same server as it was last admitted. */
  public Server current() {
    return backends.all().stream()
        .filter(it -> it.identity().equals(identity()))
        .findFirst()
        .orElse(this);
  }

  private <T> T poll(CompletableFuture<T> answer, Runnable check) {
    while (true) {
      try {
        return answer.get(50, TimeUnit.MILLISECONDS);
      } catch (TimeoutException notYet) {
        check.run();
      } catch (ExecutionException e) {
        Throwables.throwIfUnchecked(Objects.requireNonNull(e.getCause()));
        throw Fault.of(replica(), e);
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
        throw Fault.of(replica(), e);
      }
    }
  }

  /** A read that hangs in the middle of the answer is given up too, once the server is lost. */
  @Override
  public InputStream open(
      String sql, Format format, Duration timeout, Map<String, String> settings) {
    InputStream rows = super.open(sql, format, timeout, settings);
    InputStream watched =
        new FilterInputStream(rows) {
          @Override
          public int read(byte[] into, int offset, int length) {
            return await(
                CompletableFuture.supplyAsync(() -> fill(rows, into, offset, length), REQUESTS),
                () -> {});
          }

          @Override
          public void close() {
            // Closing reads what is left.
            REQUESTS.execute(() -> discard(rows));
          }
        };
    return new BufferedInputStream(watched, READ_AHEAD);
  }

  private static int fill(InputStream rows, byte[] into, int offset, int length) {
    try {
      int count = rows.readNBytes(into, offset, length);
      return count == 0 && length > 0 ? -1 : count;
    } catch (IOException e) {
      throw new CompletionException(e);
    }
  }

  /** Its address, and its name too if the address leads to several. */
  @Override
  public String toString() {
    return replica() + (backends.isBalanced() ? " (" + capabilities.name() + ")" : "");
  }

  @Override
  <T> T send(
      Map<String, String> settings, Duration timeout, Function<Map<String, String>, T> request) {
    return sendPinned(settings, timeout, request, this::requireAlive);
  }

  private <T> T sendPinned(
      Map<String, String> settings,
      Duration timeout,
      Function<Map<String, String>, T> request,
      Runnable check) {
    try {
      return watch(pinned, settings, timeout, request, check);
    } catch (PinnedClient.Unreached e) {
      Problem why = gone();
      lose(why);
      throw new ProblemException(why, e);
    }
  }

  String identity() {
    return pinned.identity();
  }

  /** Why it is not to be used. */
  Optional<Problem> fault() {
    return Optional.ofNullable(loss).or(() -> Optional.ofNullable(requestFailure));
  }

  public boolean isLost() {
    return loss != null;
  }

  /** The last probe that it passed. */
  ProbeResult probe() {
    return probe;
  }

  void passed(ProbeResult latest) {
    probe = latest;
  }

  /** Puts it to use, at first and after it has failed a request. */
  void markHealthy() {
    requestFailure = null;
    backends.publish();
  }

  void setViews(ViewGraph latest) {
    views = latest;
  }

  void lose(Problem why) {
    loss = why;
    backends.publish();
  }

  Problem gone() {
    return Problem.of(
        Code.CLICKHOUSE_UNREACHABLE,
        "%s no longer leads to the replica %s".formatted(replica(), capabilities.name()),
        "Baton uses another replica meanwhile, if there is one.");
  }

  private void requireAlive() {
    Problem why = loss;
    if (why != null) {
      throw new ProblemException(why);
    }
  }

  private <T> T watch(
      SqlClient client,
      Map<String, String> settings,
      Duration timeout,
      Function<Map<String, String>, T> request,
      Runnable check) {
    requireAlive();
    Deadline deadline = Deadline.after(timeout.plus(TO_SEND));
    CompletableFuture<T> answer =
        CompletableFuture.supplyAsync(
            () -> client.send(merged(ALWAYS, settings), timeout, request), REQUESTS);
    try {
      return poll(
          answer,
          () -> {
            check.run();
            if (deadline.hasPassed()) {
              throw Fault.of(replica(), new SocketTimeoutException("the request has stalled"));
            }
          });
    } catch (RuntimeException givenUp) {
      CompletableFuture<Void> unused = answer.thenAccept(Server::discard);
      throw givenUp;
    }
  }

  /** Frees the connection of an answer that came too late. */
  public static void discard(Object answer) {
    if (answer instanceof InputStream rows) {
      Closeables.closeQuietly(rows);
    }
  }
}
