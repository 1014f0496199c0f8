package dev.baton.coordinator.election;

import static java.util.Comparator.comparing;

import dev.baton.coordinator.problem.Code;
import dev.baton.coordinator.problem.Problem;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** One reading of the election's nodes in Keeper. */
record Reading(Term term, Optional<Owned<Claim>> seat, List<Owned<Presence>> entries) {
  /** The content of an ephemeral node, and the session that it will end with. */
  record Owned<T>(T value, long session) {}

  /**
   * What outlives the seat: its last holder, and that one's note if it resigned.
   *
   * @param version raised by every write to the seat, whose own version starts anew each time
   */
  record Term(int version, Optional<Claim> last, Optional<Handover> handover) {}

  /** What a node knows before it has reached Keeper. */
  static Reading ofOnly(Presence self) {
    return new Reading(
        new Term(0, Optional.empty(), Optional.empty()),
        Optional.empty(),
        List.of(new Owned<>(self, 0)));
  }

  List<Presence> presences() {
    return entries.stream().map(Owned::value).toList();
  }

  Optional<Owned<Presence>> entry(Run run) {
    return entries.stream().filter(entry -> entry.value().run().equals(run)).findFirst();
  }

  boolean has(NodeId id) {
    return presences().stream().anyMatch(presence -> presence.id().equals(id));
  }

  /** Empty too while the seat is still that of a run that has been replaced. */
  Optional<Member> seated() {
    return seat.flatMap(held -> entry(held.value().run())).map(entry -> entry.value().member());
  }

  /** One for each id, sorted. Of two with one id, the seated one is listed. */
  List<Member> members() {
    Map<NodeId, Member> byId = new TreeMap<>(comparing(NodeId::value));
    presences().forEach(presence -> byId.putIfAbsent(presence.id(), presence.member()));
    seated().ifPresent(member -> byId.put(member.id(), member));
    return List.copyOf(byId.values());
  }

  /** Whether {@code self} can't lead, while a member other than the last holder can. */
  boolean hasAblerThan(Member self) {
    return !self.able()
        && presences().stream()
            .filter(other -> !term.last().map(Claim::run).equals(Optional.of(other.run())))
            .anyMatch(other -> other.member().able());
  }

  /** A run removes its namesakes as it joins, so one that is there again is alive. */
  List<Problem> duplicates() {
    List<Problem> problems = new ArrayList<>();
    for (Member member : members()) {
      List<String> addresses =
          presences().stream()
              .filter(presence -> presence.id().equals(member.id()))
              .map(presence -> presence.member().address())
              .sorted()
              .toList();
      if (addresses.size() > 1) {
        problems.add(
            Problem.of(
                Code.DUPLICATE_NODE_ID,
                "the nodes at %s have the same id, %s"
                    .formatted(String.join(" and ", addresses), member.id()),
                "Give each its own node.id, or stop one."));
      }
    }
    return problems;
  }
}
