package dev.baton.chaos.bench;

import com.google.common.base.Stopwatch;
import dev.baton.chaos.check.Checker;
import dev.baton.chaos.cluster.Cluster;
import dev.baton.chaos.cluster.Node;
import dev.baton.chaos.cluster.Outcome;
import dev.baton.chaos.process.Address;
import dev.baton.chaos.process.Await;
import dev.baton.chaos.process.Failure;
import dev.baton.chaos.stack.Stack;
import dev.baton.chaos.terminal.Screen;
import dev.baton.v1.ClusterGrpc;
import dev.baton.v1.GetStatusRequest;
import dev.baton.v1.PauseRequest;
import dev.baton.v1.ResumeRequest;
import dev.baton.v1.ResyncRequest;
import dev.baton.v1.SetPositionRequest;
import dev.baton.v1.WaitRequest;
import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** The contender: three nodes with default settings, and no proxy in the rows' way. */
final class BatonNodes implements AutoCloseable {
  private static final Duration LONGEST_CALL = Duration.ofHours(1);

  private final Cluster cluster;
  private final Stack stack;
  private final List<Double> followerLoads = new ArrayList<>();

  BatonNodes(Stack stack, String database) {
    this(stack, database, 3);
  }

  BatonNodes(Stack stack, String database, int size) {
    this.stack = stack;
    cluster = new Cluster(stack, database, size).atFullSpeed();
    direct().forEach(cluster::set);
  }

  /** The settings that lead to these servers. */
  static Map<String, String> through(Address mysql, List<Address> replicas) {
    return Map.of(
        "database.hostname",
        mysql.host(),
        "database.port",
        Integer.toString(mysql.port()),
        "clickhouse.server.urls",
        replicas.stream().map(Address::url).distinct().collect(Collectors.joining(",")));
  }

  Cluster cluster() {
    return cluster;
  }

  /** Creates the targets of MySQL's empty tables, and then writes nothing until it is resumed. */
  void startPaused() {
    cluster.start();
    pause();
  }

  Backlog pausedBefore(Load load, Screen screen) {
    startPaused();
    return Backlog.write(load, stack.mysql(), screen);
  }

  /** Starts new processes, which have these settings or JVM options instead of earlier ones. */
  void restartWith(Map<String, String> settings, String jvmOptions) {
    kill();
    settings.forEach(cluster::set);
    cluster.env("BATON_OPTS", jvmOptions).launch().awaitMembers();
    settings.keySet().forEach(cluster::unset);
    direct().forEach(cluster::set);
  }

  /** Times from the call to resume until all is in ClickHouse, and pauses again. */
  Timing catchUp(long changes) {
    Timing timing = time(changes, api -> api.resume(ResumeRequest.getDefaultInstance()));
    pause();
    return timing;
  }

  /** The same, after going back to the start of the backlog. */
  Timing replay(Backlog backlog) {
    call(
        api -> api.setPosition(SetPositionRequest.newBuilder().setGtids(backlog.before()).build()));
    BenchStack.awaitMerges(stack);
    return catchUp(backlog.changes());
  }

  /**
   * Empties the target, and times from the call to resync until the ledger says that the copy is
   * over.
   */
  Timing copy(String table, long rows) {
    stack.truncate(table);
    return time(rows, api -> api.resync(ResyncRequest.newBuilder().addTables(table).build()));
  }

  /** Returns once the snapshots are requested. */
  void resyncAll() {
    call(api -> api.resync(ResyncRequest.newBuilder().setAll(true).build()));
  }

  /** Does as {@code baton wait}, also while nodes start or the leader changes. */
  void awaitCaughtUp() {
    Await.until("the cluster to catch up", LONGEST_CALL, this::tryWait);
  }

  /** Of so many calls to the leader, after one that opens the connection. */
  Duration medianStatusTime(int calls) {
    return call(
        api -> {
          api.getStatus(GetStatusRequest.getDefaultInstance());
          List<Duration> times = new ArrayList<>();
          for (int i = 0; i < calls; i++) {
            Stopwatch clock = Stopwatch.createStarted();
            api.getStatus(GetStatusRequest.getDefaultInstance());
            times.add(clock.elapsed());
          }
          return Duration.ofNanos(Math.round(Spread.of(times, Duration::toNanos).median()));
        });
  }

  /** For each timing since the last call, the percent of a core that the busier follower took. */
  List<Double> takeFollowerLoads() {
    List<Double> loads = List.copyOf(followerLoads);
    followerLoads.clear();
    return loads;
  }

  /** Fails if ClickHouse refused an insert, or holds other rows than MySQL. */
  void requireRight() {
    requireNoRefusal();
    Checker.of(stack).requireEqual(cluster.name());
  }

  /**
   * The same for targets that rules shape, which only Baton can compare. It leaves the nodes
   * running.
   */
  Outcome requireVerified() {
    requireNoRefusal();
    call(api -> api.resume(ResumeRequest.getDefaultInstance()));
    return cluster.baton("verify").expect(0);
  }

  /** Fails if ClickHouse refused an insert of this leader, as for too many parts. */
  void requireNoRefusal() {
    if (cluster.leader().metric("baton_insert_failures_total") > 0) {
      throw new Failure("ClickHouse refused an insert.\n" + cluster.report());
    }
  }

  void kill() {
    cluster.nodes().stream().filter(Node::isAlive).forEach(Node::kill);
  }

  private void pause() {
    call(api -> api.pause(PauseRequest.getDefaultInstance()));
  }

  /** False if the leader was not ready for the call, or lost the lead during it. */
  private boolean tryWait() {
    Node leader = Await.value("a leader", Await.PATIENCE, this::findLeader);
    try {
      leader.call(LONGEST_CALL, api -> api.wait(WaitRequest.getDefaultInstance()));
      return true;
    } catch (StatusRuntimeException e) {
      if (e.getStatus().getCode() == Status.Code.UNAVAILABLE) {
        return false;
      }
      throw new Failure(cluster.report() + "\nThe cluster didn't catch up", e);
    }
  }

  /** Asks for no status, whose cost grows with the number of tables. */
  private Optional<Node> findLeader() {
    cluster.nodes().forEach(Node::requireNoCrash);
    return cluster.nodes().stream().filter(node -> node.get("/leader").isPresent()).findFirst();
  }

  private Map<String, String> direct() {
    return through(
        stack.mysql().server().address(),
        stack.replicas().stream().map(replica -> replica.server().address()).toList());
  }

  private Timing time(long rows, Function<ClusterGrpc.ClusterBlockingStub, Object> begin) {
    Node leader = cluster.leader();
    List<Node> followers = cluster.followers();
    return call(
        api -> {
          long epoch = api.getStatus(GetStatusRequest.getDefaultInstance()).getEpoch();
          List<Duration> before = followers.stream().map(Node::cpuTime).toList();
          Duration cpuAtStart = leader.cpuTime();
          Stopwatch clock = Stopwatch.createStarted();
          var unused = begin.apply(api);
          api.wait(WaitRequest.getDefaultInstance());
          Timing timing = new Timing(rows, clock.elapsed(), leader.cpuTime().minus(cpuAtStart));
          long busiest =
              IntStream.range(0, followers.size())
                  .mapToLong(i -> followers.get(i).cpuTime().minus(before.get(i)).toNanos())
                  .max()
                  .orElse(0);
          followerLoads.add(100.0 * busiest / timing.elapsed().toNanos());
          if (api.getStatus(GetStatusRequest.getDefaultInstance()).getEpoch() != epoch) {
            throw new Failure("The leader changed under load.\n" + cluster.report());
          }
          return timing;
        });
  }

  /** Calls over gRPC, since the command line would put the start of its own JVM on the clock. */
  private <T> T call(Function<ClusterGrpc.ClusterBlockingStub, T> calls) {
    try {
      return cluster.leader().call(LONGEST_CALL, calls);
    } catch (StatusRuntimeException e) {
      throw new Failure(cluster.report() + "\nThe cluster didn't catch up", e);
    }
  }

  @Override
  public void close() {
    cluster.close();
  }
}
