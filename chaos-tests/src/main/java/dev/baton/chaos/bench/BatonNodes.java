package dev.baton.chaos.bench;

import com.google.common.base.Stopwatch;
import dev.baton.chaos.cluster.Cluster;
import dev.baton.chaos.cluster.Node;
import dev.baton.chaos.process.Address;
import dev.baton.chaos.process.Failure;
import dev.baton.chaos.stack.Stack;
import dev.baton.v1.ClusterGrpc;
import dev.baton.v1.GetStatusRequest;
import dev.baton.v1.ResumeRequest;
import dev.baton.v1.ResyncRequest;
import dev.baton.v1.WaitRequest;
import io.grpc.Grpc;
import io.grpc.InsecureChannelCredentials;
import io.grpc.ManagedChannel;
import io.grpc.StatusRuntimeException;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/** The contender: three nodes with default settings, and no proxy in the rows' way. */
final class BatonNodes implements AutoCloseable {
  private final Cluster cluster;

  BatonNodes(Stack stack, String database) {
    Address mysql = stack.mysql().server().address();
    cluster =
        new Cluster(stack, database)
            .atFullSpeed()
            .set("database.hostname", mysql.host())
            .set("database.port", Integer.toString(mysql.port()))
            .set(
                "clickhouse.server.urls",
                stack.replicas().stream()
                    .map(replica -> replica.server().address().url())
                    .distinct()
                    .collect(Collectors.joining(",")));
  }

  void start() {
    cluster.start();
  }

  /** Catches up, and then writes nothing until {@link #drain}. */
  void pause() {
    cluster.awaitCaughtUp();
    cluster.baton("pause").expect(0);
  }

  /** Starts with empty targets. */
  void startWithoutCopy() {
    cluster.set("snapshot.mode", "no_data").start();
  }

  /** Times from the call to resume until all is in ClickHouse. */
  Timing drain(long changes) {
    Timing timing = time(changes, api -> api.resume(ResumeRequest.getDefaultInstance()));
    kill();
    return timing;
  }

  /** Times from the call to resync until the ledger says that the copy is over. */
  Timing copy(String table, long rows) {
    return time(rows, api -> api.resync(ResyncRequest.newBuilder().addTables(table).build()));
  }

  /** Nothing may arrive once the clock has stopped: the comparison must find it all there. */
  void kill() {
    cluster.nodes().forEach(Node::kill);
  }

  /** Calls over gRPC, since the command line would put the start of its own JVM on the clock. */
  private Timing time(long rows, Consumer<ClusterGrpc.ClusterBlockingStub> begin) {
    String leader = cluster.leader().grpc().toString();
    ManagedChannel channel =
        Grpc.newChannelBuilder(leader, InsecureChannelCredentials.create()).build();
    try {
      var api = ClusterGrpc.newBlockingStub(channel).withDeadlineAfter(1, TimeUnit.HOURS);
      long epoch = api.getStatus(GetStatusRequest.getDefaultInstance()).getEpoch();
      Duration cpuAtStart = cpuTime();
      Stopwatch clock = Stopwatch.createStarted();
      begin.accept(api);
      api.wait(WaitRequest.getDefaultInstance());
      Timing timing = new Timing(rows, clock.elapsed(), cpuTime().minus(cpuAtStart));
      if (api.getStatus(GetStatusRequest.getDefaultInstance()).getEpoch() != epoch) {
        throw new Failure("The leader changed under load.\n" + cluster.report());
      }
      return timing;
    } catch (StatusRuntimeException e) {
      throw new Failure(cluster.report() + "\nThe cluster didn't catch up", e);
    } finally {
      channel.shutdownNow();
    }
  }

  private Duration cpuTime() {
    return cluster.nodes().stream().map(Node::cpuTime).reduce(Duration.ZERO, Duration::plus);
  }

  @Override
  public void close() {
    cluster.close();
  }
}
