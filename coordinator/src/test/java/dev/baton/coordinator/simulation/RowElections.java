package dev.baton.coordinator.simulation;

import dev.baton.coordinator.election.Election;
import dev.baton.coordinator.election.ElectionRow;
import dev.baton.coordinator.election.Elector;
import dev.baton.coordinator.election.Member;
import dev.baton.coordinator.election.MemoryRow;
import dev.baton.coordinator.election.NodeId;
import dev.baton.coordinator.election.Suspicion;
import dev.baton.coordinator.ledger.Ledger;
import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;

/** The production election of nodes without Keeper, on a row whose requests fail and land late. */
final class RowElections implements Elections {
  private static final int WATCH_MILLIS = 100;
  private static final int LATEST = 6000;

  private final World world;
  private final MemoryRow row = new MemoryRow();
  private final Map<NodeId, Host> hosts = new HashMap<>();
  private long doubtedUntil;

  RowElections(World world) {
    this.world = world;
  }

  @Override
  public Election electionFor(Host host) {
    hosts.put(host.id(), host);
    Voter voter = new Voter(host);
    voter.stepIn(Duration.ZERO);
    voter.watch();
    return voter.elector;
  }

  @Override
  public void unseat(int deafFor) {
    doubtedUntil = world.now() + deafFor;
  }

  private final class Voter implements ElectionRow {
    private final Host host;
    private final Elector elector;
    private Value lastSeen = row.read();
    private long turn;

    Voter(Host host) {
      this.host = host;
      long born = world.now();
      elector =
          Elector.inRow(
              this,
              "shop",
              Duration.ofSeconds(10),
              new Member(host.id(), host.id() + ":7400", Ledger.FORMAT, "", true),
              new Elector.Host(
                  () -> Duration.ofMillis(world.now() - born),
                  () -> world.between(0, Integer.MAX_VALUE - 1),
                  () -> stepIn(Duration.ZERO)));
    }

    /** A step takes no time here, so others get between its read and its write by a stale read. */
    @Override
    public Value read() throws IOException {
      failIf(Event.REQUEST_LOST);
      return world.suffers(Event.STALE_READ, 0.05, host) ? lastSeen : see(row.read());
    }

    @Override
    public Value swap(long revision, String text) throws IOException {
      if (world.suffers(Event.REQUEST_LATE, 0.01, host)) {
        world.after(world.between(1, LATEST), () -> row.swap(revision, text));
        throw new IOException("no answer");
      }
      Value found = row.swap(revision, text);
      failIf(Event.ANSWER_LOST);
      return see(found);
    }

    private Value see(Value found) {
      lastSeen = new Value(found.revision(), found.text(), world.now());
      return lastSeen;
    }

    private void failIf(Event fault) throws IOException {
      if (world.suffers(fault, 0.005, host)) {
        throw new IOException("no answer");
      }
    }

    /** Replaces the step that was due. */
    private void stepIn(Duration delay) {
      long own = ++turn;
      host.schedule(
          delay.plusMillis(world.between(1, 20)),
          () -> {
            if (own == turn) {
              stepIn(elector.step());
            }
          });
    }

    /** Stands for the heartbeats. */
    private void watch() {
      elector
          .seated()
          .filter(leader -> !leader.id().equals(host.id()))
          .ifPresent(
              leader -> {
                Host other = hosts.get(leader.id());
                if (!other.alive() || world.now() < doubtedUntil) {
                  elector.suspect(leader, Suspicion.GONE);
                } else if (!other.running()) {
                  elector.suspect(leader, Suspicion.SILENT);
                }
              });
      host.schedule(Duration.ofMillis(WATCH_MILLIS), this::watch);
    }
  }
}
