package dev.baton.node.api;

import dev.baton.coordinator.election.Challenger;
import dev.baton.coordinator.election.Member;
import dev.baton.coordinator.election.NodeId;
import dev.baton.coordinator.election.Roster;
import dev.baton.coordinator.election.Suspicion;
import dev.baton.node.config.NodeSettings;
import dev.baton.node.util.Threads;
import dev.baton.v1.Beat;
import dev.baton.v1.PeerGrpc;
import dev.baton.v1.WatchRequest;
import io.grpc.Status;
import io.grpc.stub.StreamObserver;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Holds a heartbeat stream to each other member. It tells the roster which of them answer, and
 * suspects the one with the leader's seat when its stream breaks or falls silent.
 *
 * <p>Silence is counted in ticks, not read from a clock. However long this process is paused, that
 * is one tick, so a node that wakes up does not blame the others. One thread owns the state.
 */
public final class PeerWatch implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(PeerWatch.class);
  private static final long TICK_MILLIS = 100;
  private static final int SILENT_TICKS = 10;
  private static final int REPEAT_TICKS = 5;

  /** The first stream of a process waits for gRPC's classes to load, which is not silence. */
  private static final int COLD_SILENT_TICKS = 40;

  /** A connection that a partition swallowed may never speak again, though a new one would. */
  private static final int REDIAL_TICKS = 30;

  /** A node whose stream broke is down once a new connection has had its chance. */
  private static final int GONE_DOWN_TICKS = 2 * REPEAT_TICKS;

  private static final int SILENT_DOWN_TICKS = 20;

  private final NodeSettings self;
  private final String source;
  private final Roster roster;
  private final Challenger challenger;
  private final ScheduledThreadPoolExecutor thread =
      new ScheduledThreadPoolExecutor(
          1, Threads.named("watch"), new ThreadPoolExecutor.DiscardPolicy());

  private final Map<NodeId, Peer> peers = new HashMap<>();
  private volatile boolean warm;

  private PeerWatch(NodeSettings self, String source, Roster roster, Challenger challenger) {
    this.self = self;
    this.source = source;
    this.roster = roster;
    this.challenger = challenger;
  }

  public static PeerWatch start(
      NodeSettings self, String source, Roster roster, Challenger challenger) {
    PeerWatch watch = new PeerWatch(self, source, roster, challenger);
    var unused =
        watch.thread.scheduleWithFixedDelay(
            guarded(watch::tick), 0, TICK_MILLIS, TimeUnit.MILLISECONDS);
    return watch;
  }

  @Override
  public void close() {
    thread.execute(() -> watchOnly(Map.of()));
    thread.shutdown();
  }

  private void tick() {
    Map<NodeId, Member> others = new HashMap<>();
    roster.members().forEach(member -> others.put(member.id(), member));
    Optional<Member> seated = roster.seated();
    seated.ifPresent(member -> others.put(member.id(), member));
    others.remove(self.id());
    watchOnly(others);
    peers.values().forEach(peer -> peer.tick(seated.filter(peer::is)));
  }

  private void watchOnly(Map<NodeId, Member> others) {
    for (Peer peer : List.copyOf(peers.values())) {
      if (others.values().stream().noneMatch(peer::is)) {
        peers.remove(peer.member.id());
        peer.stream.hangUp();
      }
    }
    others.forEach((id, member) -> peers.computeIfAbsent(id, unused -> new Peer(member)));
  }

  /** An executor keeps a task's failure to itself, and runs a periodic task no more after one. */
  private static Runnable guarded(Runnable task) {
    return () -> {
      try {
        task.run();
      } catch (RuntimeException e) {
        LOG.error("The watch on the other nodes failed unexpectedly", e);
      }
    };
  }

  private final class Peer {
    final Member member;
    Stream stream;
    private @Nullable Suspicion doubt;
    private long quietTicks;

    /** Unlike the quiet ticks, these end with a refusal too: a node that refuses is running. */
    private long unansweredTicks;

    private boolean seated;
    private boolean down;

    Peer(Member member) {
      this.member = member;
      stream = new Stream(member, this::broke).open();
    }

    boolean is(Member other) {
      return other.id().equals(member.id()) && other.address().equals(member.address());
    }

    /** {@code leader} is this member, if it has the seat. */
    void tick(Optional<Member> leader) {
      if (leader.isPresent() && !seated && doubt != null) {
        // It has just taken the seat, so what was held against it is out of date.
        doubt = null;
        quietTicks = 0;
        redial();
      }
      seated = leader.isPresent();
      if (stream.beaten.getAndSet(false)) {
        doubt = null;
        quietTicks = 0;
        answered();
      } else {
        countUnanswered();
        countQuiet(leader);
      }
    }

    private void answered() {
      if (down) {
        LOG.info("{} answers again", member.id());
      }
      down = false;
      unansweredTicks = 0;
      roster.setAnswering(member.id(), true);
    }

    private void countUnanswered() {
      int limit =
          doubt == Suspicion.GONE ? GONE_DOWN_TICKS : warm ? SILENT_DOWN_TICKS : COLD_SILENT_TICKS;
      if (++unansweredTicks >= limit) {
        if (!down) {
          LOG.warn("{} at {} has stopped answering", member.id(), member.address());
        }
        down = true;
        roster.setAnswering(member.id(), false);
      }
    }

    private void countQuiet(Optional<Member> leader) {
      quietTicks++;
      if (doubt == null && quietTicks >= (warm ? SILENT_TICKS : COLD_SILENT_TICKS)) {
        leader.ifPresent(it -> LOG.info("The leader {} has fallen silent", it.id()));
        doubt = Suspicion.SILENT;
      }
      if (doubt != null && quietTicks % REPEAT_TICKS == 0) {
        if (leader.isPresent()) {
          challenger.suspect(leader.get(), doubt);
        }
        if (stream.broken || quietTicks % REDIAL_TICKS == 0) {
          redial();
        }
      }
    }

    private void broke(Status why) {
      warm = true;
      Optional<String> refusal = Connection.refusal(member.address(), self.credentials(), why);
      if (refusal.isPresent()) {
        answered();
      }
      if (doubt == Suspicion.GONE) {
        return;
      }
      doubt = Suspicion.GONE;
      quietTicks = 0;
      Optional<Member> leader = roster.seated().filter(this::is);
      if (leader.isEmpty()) {
        return;
      }
      seated = true;
      challenger.suspect(leader.get(), Suspicion.GONE);
      if (Authenticator.REFUSAL.equals(why.getDescription())) {
        LOG.warn(
            "The leader {} refuses this node's token. Give all nodes the same api.token",
            member.id());
      } else if (refusal.isPresent()) {
        LOG.warn("Can't watch the leader {}: {}", member.id(), refusal.get());
      } else {
        LOG.info("Lost the link to the leader {} at {}", member.id(), member.address());
      }
    }

    private void redial() {
      stream.hangUp();
      stream = new Stream(member, this::broke).open();
    }
  }

  private final class Stream implements StreamObserver<Beat> {
    final AtomicBoolean beaten = new AtomicBoolean();
    boolean broken;
    private final Connection link;
    private final Consumer<Status> onBreak;

    /** As that of a killed predecessor with another id. This node itself would answer there. */
    private final boolean ownAddress;

    private boolean hungUp;

    Stream(Member member, Consumer<Status> onBreak) {
      this.link = new Connection(member.address(), self.credentials(), source);
      this.onBreak = onBreak;
      this.ownAddress = member.address().equals(self.advertised().toString());
    }

    Stream open() {
      if (ownAddress) {
        onError(Status.UNAVAILABLE.asException());
      } else {
        PeerGrpc.newStub(link.channel()).watch(WatchRequest.getDefaultInstance(), this);
      }
      return this;
    }

    void hangUp() {
      hungUp = true;
      link.close();
    }

    @Override
    public void onNext(Beat beat) {
      beaten.set(true);
      warm = true;
    }

    @Override
    public void onError(Throwable failure) {
      thread.execute(guarded(() -> end(Status.fromThrowable(failure))));
    }

    @Override
    public void onCompleted() {
      thread.execute(guarded(() -> end(Status.OK)));
    }

    private void end(Status why) {
      if (!hungUp) {
        broken = true;
        beaten.set(false);
        onBreak.accept(why);
      }
    }
  }
}
