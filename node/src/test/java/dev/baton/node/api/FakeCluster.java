package dev.baton.node.api;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.baton.coordinator.election.KnownNode;
import dev.baton.coordinator.election.Member;
import dev.baton.coordinator.election.NodeId;
import dev.baton.coordinator.election.Roster;
import dev.baton.coordinator.problem.Problem;
import dev.baton.node.config.Credentials;
import dev.baton.node.config.NodeSettings;
import dev.baton.node.config.Secret;
import dev.baton.v1.Event;
import dev.baton.v1.History;
import dev.baton.v1.Node;
import dev.baton.v1.Position;
import dev.baton.v1.ReloadResponse;
import dev.baton.v1.Status;
import dev.baton.v1.VerifyRequest;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.io.Closeable;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;

/** Real API servers on loopback, over nodes and an election that the test plays. */
public final class FakeCluster implements Roster, AutoCloseable {
  /** Each operation that a node was asked for, as "node operation arguments". */
  public final List<String> calls = new CopyOnWriteArrayList<>();

  /** What every node adds to its status. */
  public volatile Status details = Status.getDefaultInstance();

  volatile Optional<Member> seat = Optional.empty();
  volatile boolean current = true;

  /** What was last said of each node's heartbeats. One that lacks them is DOWN. */
  public final Map<String, Boolean> answering = new ConcurrentHashMap<>();

  /** Of the nodes that start from now on. Long, so that a slow machine changes no answer. */
  Duration statusPatience = Duration.ofSeconds(30);

  private final List<Member> members = new CopyOnWriteArrayList<>();
  private final List<FakeNode> nodes = new CopyOnWriteArrayList<>();
  private final List<Closeable> sockets = new CopyOnWriteArrayList<>();
  private String leader = "";
  private long epoch;

  static NodeSettings settings(String id, int grpcPort, int httpPort, String token) {
    Optional<Secret> secret = token.isEmpty() ? Optional.empty() : Optional.of(new Secret(token));
    return new NodeSettings(
        new NodeId(id),
        "127.0.0.1",
        "127.0.0.1",
        grpcPort,
        httpPort,
        Credentials.of(secret),
        false);
  }

  public FakeNode start(String id) {
    return start(id, "");
  }

  public FakeNode start(String id, String token) {
    FakeNode node = new FakeNode(settings(id, 0, 0, token));
    nodes.add(node);
    members.add(node.member);
    return node;
  }

  /** A member whose kernel takes connections, but which never says a word. */
  public Member frozen(String id) throws IOException {
    ServerSocket socket = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
    sockets.add(socket);
    return member(id, socket.getLocalPort());
  }

  /** A member whose port refuses connections, and is held so that nothing else can take it. */
  public Member dead(String id) throws IOException {
    Socket socket = new Socket();
    sockets.add(socket);
    socket.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
    return member(id, socket.getLocalPort());
  }

  void join(Member member) {
    members.add(member);
  }

  public synchronized void elect(Member member) {
    seat = Optional.of(member);
    leader = member.id().value();
    epoch++;
  }

  @Override
  public List<Member> members() {
    return members;
  }

  @Override
  public List<KnownNode> nodes() {
    return List.of();
  }

  @Override
  public boolean hasHadFollowers() {
    return members.size() > 1;
  }

  @Override
  public void setAnswering(NodeId id, boolean answers) {
    answering.put(id.value(), answers);
  }

  @Override
  public Optional<Member> seated() {
    return seat;
  }

  @Override
  public boolean current() {
    return current;
  }

  @Override
  public void setAble(boolean able) {
    members.replaceAll(member -> member.withAble(able));
  }

  @Override
  public List<Problem> problems() {
    return List.of();
  }

  @Override
  public void close() throws IOException {
    nodes.forEach(node -> node.server.close());
    for (Closeable socket : sockets) {
      socket.close();
    }
  }

  private static Member member(String id, int port) {
    return new Member(new NodeId(id), "127.0.0.1:" + port, 1, "", true);
  }

  /** Signs its answers with its id, in place of a GTID set. */
  public final class FakeNode implements Operations {
    public final ApiServer server;
    public final Member member;
    public final List<CompletableFuture<Position>> waits = new CopyOnWriteArrayList<>();
    public volatile boolean behind;
    public volatile RuntimeException failure;
    public volatile Consumer<Optional<NodeId>> onStepDown = successor -> {};
    final PrometheusMeterRegistry metrics = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
    private final String id;

    private FakeNode(NodeSettings settings) {
      id = settings.id().value();
      server = ApiServer.start(settings, served(), metrics, statusPatience);
      member = member(id, server.grpcPort());
    }

    @Override
    public boolean leading() {
      synchronized (FakeCluster.this) {
        return leader.equals(id);
      }
    }

    @Override
    public Status status() {
      Status.Builder status = details.toBuilder().setCluster("shop");
      synchronized (FakeCluster.this) {
        status.setLeader(leader).setEpoch(epoch);
      }
      for (Member node : members) {
        boolean leads = node.id().value().equals(status.getLeader());
        status.addNodes(
            Node.newBuilder()
                .setId(node.id().value())
                .setAddress(node.address())
                .setUnready(!answering.getOrDefault(node.id().value(), true))
                .setRole(
                    leads
                        ? Node.Role.LEADER
                        : answering.getOrDefault(node.id().value(), true)
                            ? Node.Role.FOLLOWER
                            : Node.Role.DOWN));
      }
      if (leading()) {
        boolean paused = status.getState() == Status.State.PAUSED;
        status
            .setState(paused ? Status.State.PAUSED : Status.State.RUNNING)
            .setPosition(position());
      }
      return status.build();
    }

    @Override
    public CompletableFuture<Position> caughtUp() {
      CompletableFuture<Position> wait =
          behind ? new CompletableFuture<>() : answer("wait", position());
      waits.add(wait);
      return wait;
    }

    @Override
    public CompletableFuture<List<String>> resync(List<String> tables) {
      return answer("resync " + tables, tables.isEmpty() ? List.of("shop.all") : tables);
    }

    @Override
    public CompletableFuture<dev.baton.v1.VerifyResponse> verify(VerifyRequest request) {
      return CompletableFuture.completedFuture(dev.baton.v1.VerifyResponse.getDefaultInstance());
    }

    @Override
    public boolean isSimulatingCrash() {
      return false;
    }

    @Override
    public CompletableFuture<Void> simulateCrash(long epoch) {
      return answer("simulateCrash " + epoch, null);
    }

    @Override
    public CompletableFuture<Void> useReplica(String url) {
      return answer("useReplica " + url, null);
    }

    @Override
    public CompletableFuture<Void> stepDown(Optional<NodeId> successor) {
      CompletableFuture<Void> done =
          answer("stepDown " + successor.map(NodeId::value).orElse("any"), null);
      onStepDown.accept(successor);
      return done;
    }

    @Override
    public CompletableFuture<Void> setPaused(boolean paused) {
      return answer("paused " + paused, null);
    }

    @Override
    public CompletableFuture<History> history() {
      Event.Builder event =
          Event.newBuilder().setEpoch(1).setNode(id).setKind("LEADER").setDetail("first start");
      return answer("history", History.newBuilder().addEvents(event).build());
    }

    @Override
    public CompletableFuture<Void> setPosition(String gtids) {
      return answer("position " + gtids, null);
    }

    @Override
    public CompletableFuture<Void> skip(String gtid) {
      return answer("skip " + gtid, null);
    }

    @Override
    public CompletableFuture<Void> createView(String name, String select) {
      return answer("createView " + name, null);
    }

    @Override
    public CompletableFuture<ReloadResponse> reload(boolean apply) {
      return CompletableFuture.completedFuture(ReloadResponse.getDefaultInstance());
    }

    List<ServedSource> served() {
      return List.of(new ServedSource("", this, FakeCluster.this));
    }

    private Position position() {
      return Position.newBuilder().setGtids(id).build();
    }

    private <T> CompletableFuture<T> answer(String call, T value) {
      calls.add(id + " " + call);
      return failure == null ? completedFuture(value) : CompletableFuture.failedFuture(failure);
    }
  }
}
