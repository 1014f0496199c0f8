package dev.baton.node.api;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assertions.assertThrows;

import com.google.common.collect.Iterators;
import dev.baton.coordinator.election.Member;
import dev.baton.coordinator.problem.Code;
import dev.baton.coordinator.problem.ProblemException;
import dev.baton.node.api.FakeCluster.FakeNode;
import dev.baton.node.config.ConfigurationException;
import dev.baton.node.config.Credentials;
import dev.baton.node.config.Secret;
import dev.baton.v1.ClusterGrpc;
import dev.baton.v1.ClusterGrpc.ClusterFutureStub;
import dev.baton.v1.GetStatusRequest;
import dev.baton.v1.PauseRequest;
import dev.baton.v1.ResyncRequest;
import dev.baton.v1.SetPositionRequest;
import dev.baton.v1.SkipRequest;
import dev.baton.v1.SwitchoverRequest;
import dev.baton.v1.SwitchoverResponse;
import dev.baton.v1.WaitRequest;
import dev.baton.v1.WaitResponse;
import dev.baton.v1.WatchStatusRequest;
import io.grpc.Context;
import io.grpc.Status;
import io.grpc.health.v1.HealthCheckRequest;
import io.grpc.health.v1.HealthCheckResponse.ServingStatus;
import io.grpc.health.v1.HealthGrpc;
import io.grpc.reflection.v1.ServerReflectionGrpc;
import io.grpc.reflection.v1.ServerReflectionRequest;
import io.grpc.reflection.v1.ServiceResponse;
import io.grpc.stub.ClientCalls;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(60)
class GrpcApiTest {
  private static final GetStatusRequest STATUS = GetStatusRequest.getDefaultInstance();
  private static final WaitRequest WAIT = WaitRequest.getDefaultInstance();
  private static final PauseRequest PAUSE = PauseRequest.getDefaultInstance();

  private final FakeCluster cluster = new FakeCluster();
  private final FakeNode n1 = cluster.start("n1");
  private final FakeNode n2 = cluster.start("n2");
  private final List<Connection> links = new ArrayList<>();

  @AfterEach
  void stop() throws IOException {
    links.forEach(Connection::close);
    cluster.close();
  }

  @Test
  void aFollowerForwards() throws Exception {
    cluster.elect(n1.member);
    assertThat(via(n2).getStatus(STATUS).get().getPosition().getGtids()).isEqualTo("n1");
    assertThat(via(n2).wait(WAIT).get().getPosition().getGtids()).isEqualTo("n1");
    assertThat(cluster.calls).containsExactly("n1 wait");
  }

  @Test
  void statusFallsBackToWhatTheNodeKnows() throws Exception {
    cluster.statusPatience = ApiServer.STATUS_PATIENCE;
    FakeNode n3 = cluster.start("n3");
    assertThat(via(n3).getStatus(STATUS).get().getLeader()).isEmpty();
    for (Member leader : List.of(cluster.dead("dead"), cluster.frozen("frozen"))) {
      cluster.elect(leader);
      assertThat(via(n3).getStatus(STATUS).get().getLeader()).isEqualTo(leader.id().value());
    }
  }

  @Test
  void theStatusStreamOutlastsAChangeOfLeaderAndItsPlacesComeBack() {
    cluster.elect(n1.member);
    var stub = ClusterGrpc.newBlockingStub(connect(n2, "").channel());
    WatchStatusRequest request = WatchStatusRequest.getDefaultInstance();
    Context.CancellableContext all = Context.current().withCancellation();
    all.run(
        () -> {
          var stream = stub.watchStatus(request);
          assertThat(stream.next().getPosition().getGtids()).isEqualTo("n1");
          cluster.elect(n2.member);
          assertThat(Iterators.find(stream, status -> status.getEpoch() == 2).getLeader())
              .isEqualTo("n2");
          for (int open = 1; open < ClusterService.MAX_CALLS; open++) {
            stub.watchStatus(request).next();
          }
          assertThatThrownBy(stub.watchStatus(request)::next)
              .hasMessageContaining("RESOURCE_EXHAUSTED");
          assertThat(stub.getStatus(STATUS).getLeader()).isEqualTo("n2");
        });
    all.close();
    await().ignoreExceptions().until(() -> stub.watchStatus(request).hasNext());
  }

  @Test
  void aForwardedCallGoesNoFurther() throws Exception {
    cluster.elect(n1.member);
    ClusterFutureStub forwarded = via(n2).withInterceptors(ForwardedHeader.attach());
    assertThat(failure(forwarded.pause(PAUSE)).getCode()).isEqualTo(Status.Code.UNAVAILABLE);
    assertThat(forwarded.getStatus(STATUS).get().getPosition().getGtids()).isEmpty();
    assertThat(cluster.calls).isEmpty();
  }

  @Test
  void waitOutlivesLeadersThatResignHangOrDie() throws Exception {
    FakeNode n3 = cluster.start("n3");
    n1.behind = true;
    n3.behind = true;
    cluster.elect(n1.member);
    Future<WaitResponse> wait = via(n2).wait(WAIT);

    await().until(() -> n1.waits.size() == 1);
    n1.waits.get(0).completeExceptionally(new Refusal(Refusal.Kind.NOT_LEADER, "deposed"));
    await().until(() -> n1.waits.size() == 2);
    cluster.elect(n3.member);
    await().until(() -> n3.waits.size() == 1 && n1.waits.get(1).isCancelled());
    n3.server.close();
    await().until(() -> n3.waits.get(0).isCancelled());
    assertThat(wait).isNotDone();
    cluster.elect(n2.member);

    assertThat(wait.get().getPosition().getGtids()).isEqualTo("n2");
  }

  @Test
  void theDeadlineEndsACallThatFindsNoLeader() {
    assertThat(failure(via(n1).withDeadlineAfter(1, SECONDS).pause(PAUSE)).getCode())
        .isEqualTo(Status.Code.DEADLINE_EXCEEDED);
  }

  @Test
  void openCallsAreBoundedButLeaveRoomForStatus() throws Exception {
    cluster.elect(n1.member);
    n1.behind = true;
    ClusterFutureStub stub = via(n1);
    List<Future<WaitResponse>> waits = new ArrayList<>();
    while (waits.size() < ClusterService.MAX_CALLS) {
      waits.add(stub.wait(WAIT));
    }
    await().until(() -> n1.waits.size() == waits.size());
    assertThat(failure(stub.wait(WAIT)).getCode()).isEqualTo(Status.Code.RESOURCE_EXHAUSTED);
    assertThat(stub.getStatus(STATUS).get().getLeader()).isEqualTo("n1");
    waits.forEach(wait -> wait.cancel(true));
    await().until(() -> n1.waits.stream().allMatch(Future::isCancelled));
  }

  @Test
  void refusalsKeepTheirMeaningThroughAFollower() {
    cluster.elect(n1.member);
    n1.failure = new Refusal(Refusal.Kind.INVALID, "no such table");
    assertThat(verdict(via(n2).pause(PAUSE))).isEqualTo("INVALID_ARGUMENT no such table");
    n1.failure = new Refusal(Refusal.Kind.NOT_NOW, "halted");
    assertThat(verdict(via(n2).pause(PAUSE))).isEqualTo("FAILED_PRECONDITION halted");
    n1.failure = new ProblemException(Code.BINLOG_PURGED, "gone", "Resync.");
    assertThat(verdict(via(n2).pause(PAUSE)))
        .isEqualTo("FAILED_PRECONDITION BINLOG_PURGED: gone. Resync.");
  }

  @Test
  void aRequestOverOneMebibyteReachesNoOperation() {
    cluster.elect(n1.member);
    ResyncRequest huge = ResyncRequest.newBuilder().addTables("a." + "b".repeat(1 << 20)).build();
    assertThat(verdict(via(n1).resync(huge))).startsWith("RESOURCE_EXHAUSTED").contains("1048576");
    assertThat(cluster.calls).isEmpty();
  }

  @Test
  void emptyRequestsReachNoOperation() {
    cluster.elect(n1.member);
    ResyncRequest both = ResyncRequest.newBuilder().setAll(true).addTables("a.b").build();
    assertThat(
            List.<Future<?>>of(
                via(n1).resync(ResyncRequest.getDefaultInstance()),
                via(n1).resync(both),
                via(n1).skip(SkipRequest.getDefaultInstance()),
                via(n1).setPosition(SetPositionRequest.getDefaultInstance())))
        .allSatisfy(call -> assertThat(verdict(call)).startsWith("INVALID_ARGUMENT"));
    assertThat(cluster.calls).isEmpty();
  }

  @Test
  void switchoverWaitsForTheSuccessorsEpoch() throws Exception {
    cluster.elect(n1.member);
    Future<SwitchoverResponse> call = switchover(n1, "n2");
    await().until(() -> cluster.calls.contains("n1 stepDown n2"));
    assertThat(call).isNotDone();
    cluster.elect(n2.member);
    assertThat(call.get().getLeader()).isEqualTo("n2");
    assertThat(call.get().getEpoch()).isEqualTo(2);
    assertThat(switchover(n1, "n2").get()).isEqualTo(call.get());
    assertThat(cluster.calls).hasSize(1);
  }

  @Test
  void switchoverWhoseAnswerIsLostSparesTheSuccessor() throws Exception {
    cluster.elect(n1.member);
    n1.failure = new Refusal(Refusal.Kind.NOT_LEADER, "deposed");
    n1.onStepDown = successor -> cluster.elect(n2.member);
    assertThat(switchover(n2, "").get().getLeader()).isEqualTo("n2");
    assertThat(cluster.calls).containsExactly("n1 stepDown any");
  }

  @Test
  void switchoverKeepsTheLeaderIfTheSuccessorIsDown() {
    cluster.elect(n1.member);
    cluster.answering.put("n2", false);
    assertThat(verdict(switchover(n1, "n2")))
        .startsWith("FAILED_PRECONDITION")
        .contains("n2 is down");
    assertThat(verdict(switchover(n1, ""))).contains("no follower");
    assertThat(cluster.calls).isEmpty();
  }

  @Test
  void switchoverFailsUnlessTheRightNodeTakesOver() {
    FakeNode n3 = cluster.start("n3");
    cluster.elect(n1.member);
    assertThat(verdict(switchover(n2, "n9"))).startsWith("INVALID_ARGUMENT").contains("n1, n2, n3");
    n1.onStepDown = successor -> cluster.elect(n1.member);
    assertThat(verdict(switchover(n2, ""))).contains("Another node did not take over; n1 leads");
    n1.onStepDown = successor -> cluster.elect(n3.member);
    assertThat(verdict(switchover(n2, "n2"))).contains("n2 did not take over; n3 leads");
  }

  @Test
  void theTokenGuardsEveryServiceAndTravelsBetweenNodes() throws Exception {
    FakeNode leader = cluster.start("n3", "right");
    FakeNode follower = cluster.start("n4", "right");
    cluster.elect(leader.member);
    for (String token : List.of("", "wrong", "righ", "rightt")) {
      Connection link = connect(follower, token);
      assertThat(verdict(link.cluster().pause(PAUSE))).startsWith("UNAUTHENTICATED");
      assertThat(
              verdict(
                  HealthGrpc.newFutureStub(link.channel())
                      .check(HealthCheckRequest.getDefaultInstance())))
          .startsWith("UNAUTHENTICATED");
    }
    assertThat(verdict(via(n1).pause(PAUSE))).contains("same api.token");
    assertThat(cluster.calls).isEmpty();
    connect(follower, "right").cluster().pause(PAUSE).get();
    assertThat(cluster.calls).containsExactly("n3 paused true");
  }

  @Test
  void servesHealthAndReflection() {
    Connection link = connect(n1, "");
    assertThat(
            HealthGrpc.newBlockingStub(link.channel())
                .check(HealthCheckRequest.getDefaultInstance())
                .getStatus())
        .isEqualTo(ServingStatus.SERVING);
    assertThat(
            ClientCalls.blockingServerStreamingCall(
                    link.channel(),
                    ServerReflectionGrpc.getServerReflectionInfoMethod(),
                    io.grpc.CallOptions.DEFAULT,
                    ServerReflectionRequest.newBuilder().setListServices("").build())
                .next()
                .getListServicesResponse()
                .getServiceList())
        .map(ServiceResponse::getName)
        .contains("baton.v1.Cluster", "grpc.reflection.v1alpha.ServerReflection");
  }

  @Test
  void aPortInUseNamesItsKey() {
    int taken = n1.server.httpPort();
    assertThatThrownBy(
            () -> ApiServer.start(FakeCluster.settings("x", taken, 0, ""), n1.served(), n1.metrics))
        .isInstanceOf(ConfigurationException.class)
        .hasMessageContainingAll("127.0.0.1:" + taken, "grpc.port");
    assertThatThrownBy(
            () -> ApiServer.start(FakeCluster.settings("x", 0, taken, ""), n1.served(), n1.metrics))
        .isInstanceOf(ConfigurationException.class)
        .hasMessageContainingAll("127.0.0.1:" + taken, "http.port");
  }

  private Future<SwitchoverResponse> switchover(FakeNode node, String to) {
    return via(node).switchover(SwitchoverRequest.newBuilder().setTo(to).build());
  }

  private ClusterFutureStub via(FakeNode node) {
    return connect(node, "").cluster();
  }

  private Connection connect(FakeNode node, String token) {
    Optional<Secret> secret = Optional.of(token).filter(t -> !t.isEmpty()).map(Secret::new);
    Connection link = new Connection(node.member.address(), Credentials.of(secret), "");
    links.add(link);
    return link;
  }

  private static Status failure(Future<?> call) {
    return Status.fromThrowable(assertThrows(ExecutionException.class, call::get));
  }

  private static String verdict(Future<?> call) {
    Status status = failure(call);
    return status.getCode() + " " + status.getDescription();
  }
}
