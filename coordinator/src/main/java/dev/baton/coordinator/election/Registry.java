package dev.baton.coordinator.election;

import static dev.baton.coordinator.election.Tree.Mode.PERSISTENT;

import dev.baton.coordinator.election.Tree.Create;
import dev.baton.coordinator.election.Tree.Delete;
import dev.baton.coordinator.election.Tree.Node;
import dev.baton.coordinator.election.Tree.Op;
import dev.baton.coordinator.election.Tree.Update;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * What Keeper remembers of nodes beyond their sessions, so that a node that starts later still
 * knows which are down. Each node renews its own entry, and removes it when it is stopped. Ages are
 * differences of Keeper's own write times, so no two nodes' clocks are compared.
 *
 * <p>The election doesn't depend on it. One thread calls it.
 */
final class Registry {
  /** So a node that nobody saw end was last seen at most this long before it did. */
  private static final Duration RENEW_EVERY = Duration.ofSeconds(5);

  private static final String FOLLOWERS = "followers";

  private final Tree tree;
  private final Board board;
  private final Liveness liveness;
  private final Supplier<Duration> clock;
  private List<Run> runs = List.of();
  private List<Registration> registrations = List.of();
  private Duration due = Duration.ZERO;

  Registry(Tree tree, Board board, Liveness liveness, Supplier<Duration> clock) {
    this.tree = tree;
    this.board = board;
    this.liveness = liveness;
    this.clock = clock;
  }

  /** Writes the entry anew, which also closes it if there is now a password. */
  List<Op> registering(Member self) throws IOException {
    String path = board.registration(self.id());
    Op create = new Create(path, PERSISTENT, fields(self));
    return tree.read(path).isEmpty() ? List.of(create) : List.of(new Delete(path), create);
  }

  void remove(NodeId id) throws IOException {
    tree.write(List.of(new Delete(board.registration(id))));
  }

  /**
   * Tells {@link Liveness} of a reading. Asks Keeper only if the members changed, or it is time.
   */
  void update(Reading reading, Member self) throws IOException {
    List<Run> present = reading.presences().stream().map(Presence::run).toList();
    if (!present.equals(runs) || clock.get().compareTo(due) >= 0) {
      renew(self);
      readRegistrations(reading, self);
      shareHadFollowers();
      runs = present;
      due = clock.get().plus(RENEW_EVERY);
    }
    liveness.read(reading.members(), registrations);
  }

  private void renew(Member self) throws IOException {
    if (!tree.write(List.of(new Update(board.registration(self.id()), -1, fields(self))))) {
      // A namesake has left, or somebody has emptied Keeper.
      board.layOut();
      tree.write(registering(self));
    }
  }

  /** Call it right after {@link #renew}, whose write time stands for the present. */
  private void readRegistrations(Reading reading, Member self) throws IOException {
    Duration now = clock.get();
    Map<NodeId, Node> entries = new HashMap<>();
    for (String name : tree.children(board.registry()).orElse(List.of())) {
      tree.read(board.registry() + "/" + name)
          .filter(entry -> !entry.fields().text("id").isEmpty())
          .ifPresent(entry -> entries.put(new NodeId(entry.fields().text("id")), entry));
    }
    Node own = entries.get(self.id());
    if (own == null) {
      return;
    }
    List<Registration> found = new ArrayList<>();
    for (Map.Entry<NodeId, Node> entry : entries.entrySet()) {
      Fields fields = entry.getValue().fields();
      Duration age =
          Duration.ofMillis(Math.max(0, own.writtenMillis() - entry.getValue().writtenMillis()));
      if (age.compareTo(Liveness.REMEMBERED.plus(RENEW_EVERY)) > 0
          && !reading.has(entry.getKey())) {
        remove(entry.getKey());
      } else {
        found.add(
            new Registration(
                entry.getKey(), fields.text("address"), fields.text("page"), now.minus(age)));
      }
    }
    registrations = List.copyOf(found);
  }

  private void shareHadFollowers() throws IOException {
    Optional<Node> parent = tree.read(board.registry());
    boolean stored =
        parent.filter(it -> Boolean.parseBoolean(it.fields().text(FOLLOWERS))).isPresent();
    if (stored) {
      liveness.noteFollowers();
    } else if (liveness.hasHadFollowers()) {
      tree.write(List.of(new Update(board.registry(), -1, new Fields().with(FOLLOWERS, true))));
    }
  }

  private static Fields fields(Member self) {
    return new Fields()
        .with("id", self.id())
        .with("address", self.address())
        .with("page", self.pageUrl());
  }
}
