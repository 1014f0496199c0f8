package dev.baton.coordinator.simulation;

import dev.baton.coordinator.election.Election;
import dev.baton.coordinator.election.NodeId;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Moves the seat on a whim, and tells the nodes late, so that several believe they hold it. */
final class FakeElection implements Elections {
  private final List<Voter> voters = new ArrayList<>();
  private final World world;
  private final Sabotage sabotage;
  private @Nullable Voter seated;
  private Optional<NodeId> preferred = Optional.empty();
  private boolean filledBefore;

  FakeElection(World world, Sabotage sabotage) {
    this.world = world;
    this.sabotage = sabotage;
    world.repeat(
        200,
        () -> {
          fill();
          voters.forEach(Voter::hear);
          return true;
        });
  }

  @Override
  public Election electionFor(Host host) {
    return new Voter(host);
  }

  @Override
  public void unseat(int deafFor) {
    if (seated != null) {
      seated.deafUntil = world.now() + deafFor;
      seated = null;
    }
  }

  private void fill() {
    voters.removeIf(voter -> !voter.host.alive());
    if (seated != null && seated.host.running()) {
      return;
    }
    List<Voter> running = voters.stream().filter(voter -> voter.host.running()).toList();
    if (running.isEmpty() || (filledBefore && sabotage == Sabotage.NO_SUCCESSOR)) {
      return;
    }
    seated =
        running.stream()
            .filter(voter -> preferred.equals(Optional.of(voter.host.id())))
            .findFirst()
            .orElseGet(() -> world.pick(running));
    preferred = Optional.empty();
    filledBefore = true;
  }

  private final class Voter implements Election {
    private final Host host;
    private @Nullable Listener listener;
    private boolean believes;
    private long deafUntil;

    Voter(Host host) {
      this.host = host;
    }

    @Override
    public void stand(Listener told) {
      listener = told;
      voters.add(this);
    }

    @Override
    public void resign(Optional<NodeId> successor, String why) {
      world.log(() -> host + " resigns: " + why);
      if (believes && equals(seated)) {
        seated = null;
        preferred = successor;
      }
      believes = false;
    }

    void hear() {
      if (listener == null || world.now() < deafUntil || believes == equals(seated)) {
        return;
      }
      believes = !believes;
      world.log(() -> host + (believes ? " is elected" : " is deposed"));
      if (believes) {
        listener.elected("the seat was empty");
      } else {
        listener.deposed("another holds the seat");
      }
    }
  }
}
