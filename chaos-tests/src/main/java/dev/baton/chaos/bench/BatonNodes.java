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
import dev.baton.v1.WaitRequest;
import io.grpc.Grpc;
import io.grpc.InsecureChannelCredentials;
import io.grpc.ManagedChannel;
import io.grpc.StatusRuntimeException;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;

/** The contender: three nodes with default settings, and no proxy in the rows' way. */
final class BatonNodes implements AutoCloseable {
  private final Cluster cluster;

  BatonNodes(Stack stack) {
    Address mysql = stack.mysql().server().address();
    cluster =
        new Cluster(stack, Backlog.DATABASE)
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

  /**
   * Times from the call to resume until all is in ClickHouse. It calls over gRPC, since the command
   * line would put the start of its own JVM on the clock.
   */
  Timing drain(long changes) {
    String leader = cluster.leader().grpc().toString();
    ManagedChannel channel =
        Grpc.newChannelBuilder(leader, InsecureChannelCredentials.create()).build();
    try {
      var api = ClusterGrpc.newBlockingStub(channel).withDeadlineAfter(1, TimeUnit.HOURS);
      long epoch = api.getStatus(GetStatusRequest.getDefaultInstance()).getEpoch();
      Duration cpuAtStart = cpuTime();
      Stopwatch clock = Stopwatch.createStarted();
      api.resume(ResumeRequest.getDefaultInstance());
      api.wait(WaitRequest.getDefaultInstance());
      Timing timing = new Timing(changes, clock.elapsed(), cpuTime().minus(cpuAtStart));
      if (api.getStatus(GetStatusRequest.getDefaultInstance()).getEpoch() != epoch) {
        throw new Failure("The leader changed under load.\n" + cluster.report());
      }
      // Nothing may arrive once the clock has stopped: the comparison must find it all there.
      cluster.nodes().forEach(Node::kill);
      return timing;
    } catch (StatusRuntimeException e) {
      throw new Failure(cluster.report() + "\nThe cluster didn't drain the backlog", e);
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
