package dev.baton.coordinator.election;

import static dev.baton.coordinator.election.Tree.Mode.EPHEMERAL;
import static dev.baton.coordinator.election.Tree.Mode.PERSISTENT;
import static dev.baton.coordinator.election.Tree.Mode.SHARED;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.baton.coordinator.election.Reading.Owned;
import dev.baton.coordinator.election.Reading.Term;
import dev.baton.coordinator.election.Tree.Create;
import dev.baton.coordinator.election.Tree.Delete;
import dev.baton.coordinator.election.Tree.Node;
import dev.baton.coordinator.election.Tree.Op;
import dev.baton.coordinator.election.Tree.Update;
import java.io.IOException;
import java.net.URLEncoder;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * The election's nodes under {@code /baton/<cluster>}, and the atomic moves on them. A move returns
 * false if another node moved first.
 *
 * <pre>
 * term                              persistent; set, by version, in every move of the seat
 * seat                              ephemeral
 * members/RUN                       ephemeral
 * challenges/HOLDER_CHALLENGER      ephemeral; the holder answers by deleting it
 * nodes                             persistent; says whether the cluster has had followers
 * nodes/ID                          persistent; see {@link Registry}
 * </pre>
 */
final class Board {
  private static final String BASE = "/baton";

  private final Tree tree;
  private final String root;
  private final String term;
  private final String seat;
  private final String members;
  private final String challenges;
  private final String registry;

  Board(Tree tree, String cluster) {
    this.tree = tree;
    root = child(BASE, cluster);
    term = root + "/term";
    seat = root + "/seat";
    members = root + "/members";
    challenges = root + "/challenges";
    registry = root + "/nodes";
  }

  String registry() {
    return registry;
  }

  String registration(NodeId id) {
    return child(registry, id.value());
  }

  /** Creates the persistent nodes that are missing. */
  void layOut() throws IOException {
    for (String path : List.of(BASE, root, members, challenges, registry, term)) {
      // Clusters with other passwords share the base.
      Op create = new Create(path, path.equals(BASE) ? SHARED : PERSISTENT, new Fields());
      if (tree.read(path).isEmpty() && !tree.write(List.of(create)) && tree.read(path).isEmpty()) {
        throw new IOException(path + " can't be created, as the path above it doesn't exist");
      }
    }
  }

  /** Closes the persistent nodes, which a cluster that ran without a password has left open. */
  void protect() throws IOException {
    for (String path : List.of(root, members, challenges, registry, term)) {
      tree.protect(path);
    }
  }

  /** Empty until the nodes are laid out. */
  Optional<Reading> read() throws IOException {
    // The term comes first, so that a move fails if the seat changed after it was read. The watch
    // on the term also tells of a new seat.
    Optional<Node> termNode = tree.read(term);
    Optional<Owned<Claim>> held =
        tree.read(seat).map(node -> node.holding(Claim.of(node.fields())));
    Optional<List<String>> runs = tree.children(members);
    if (termNode.isEmpty() || runs.isEmpty()) {
      return Optional.empty();
    }
    List<Owned<Presence>> entries = new ArrayList<>();
    for (String run : runs.get()) {
      tree.read(members + "/" + run)
          .flatMap(node -> Presence.of(new Run(run), node.fields()).map(node::holding))
          .ifPresent(entries::add);
    }
    Fields fields = termNode.get().fields();
    Term last = new Term(termNode.get().version(), Claim.ifAny(fields), Handover.ifAny(fields));
    return Optional.of(new Reading(last, held, List.copyOf(entries)));
  }

  /** Empty until the nodes are laid out. */
  Optional<List<Challenge>> challenges() throws IOException {
    return tree.children(challenges)
        .map(names -> names.stream().flatMap(name -> Challenge.named(name).stream()).toList());
  }

  /** Puts {@code self} among the members, in place of the {@code stale} ones, and registers it. */
  boolean enter(Presence self, List<Run> stale, List<Op> registering) throws IOException {

    List<Op> move = new ArrayList<>(registering);
    for (Run run : stale) {
      move.add(new Delete(members + "/" + run));
    }
    move.add(new Create(members + "/" + self.run(), EPHEMERAL, self.fields()));
    return tree.write(move);
  }

  boolean update(Presence self) throws IOException {
    return tree.write(List.of(new Update(members + "/" + self.run(), -1, self.fields())));
  }

  /** Takes the seat, if it is still as {@code seen}. */
  boolean take(Reading seen, Claim claim) throws IOException {
    return tree.write(taking(seen, claim));
  }

  /** Takes the seat, if it is still as {@code seen} and the challenge is still unanswered. */
  boolean oust(Reading seen, Challenge challenge, Claim claim) throws IOException {
    List<Op> move = taking(seen, claim);
    move.add(new Delete(challenges + "/" + challenge.name()));
    return tree.write(move);
  }

  /** Frees the seat, if it is still as {@code seen}, and leaves the note. */
  boolean leave(Reading seen, Claim claim, Handover note) throws IOException {
    return tree.write(freeing(seen, note.addTo(claim.fields())));
  }

  boolean post(Challenge challenge) throws IOException {
    String path = challenges + "/" + challenge.name();
    return tree.write(List.of(new Create(path, EPHEMERAL, new Fields())));
  }

  /** The holder's answer, or the challenger's withdrawal. */
  boolean remove(Challenge challenge) throws IOException {
    return tree.write(List.of(new Delete(challenges + "/" + challenge.name())));
  }

  private static String child(String parent, String name) {
    return parent + "/" + URLEncoder.encode(name, UTF_8).replaceFirst("^\\.", "%2E");
  }

  private List<Op> taking(Reading seen, Claim claim) {
    List<Op> move = freeing(seen, claim.fields());
    move.add(new Create(seat, EPHEMERAL, claim.fields()));
    return move;
  }

  private List<Op> freeing(Reading seen, Fields nextTerm) {
    List<Op> move = new ArrayList<>();
    move.add(new Update(term, seen.term().version(), nextTerm));
    if (seen.seat().isPresent()) {
      move.add(new Delete(seat));
    }
    return move;
  }
}
