package dev.baton.coordinator.election;

import dev.baton.coordinator.election.Reading.Owned;
import dev.baton.coordinator.election.Reading.Term;
import java.util.Optional;
import java.util.stream.Stream;

/** Readings of Keeper for tests. */
final class Readings {
  private Readings() {}

  static Presence node(String id) {
    return node(id, id + "-run", true, 0);
  }

  static Presence node(String id, String run, boolean able, int misses) {
    return new Presence(new Run(run), new Member(new NodeId(id), run + ":1", 1, "s", able), misses);
  }

  static Reading fresh(Presence... members) {
    return reading(Optional.empty(), Optional.empty(), false, members);
  }

  static Reading heldBy(Presence holder, Presence... members) {
    return reading(Optional.of(holder), Optional.empty(), true, members);
  }

  static Reading lostBy(Presence holder, Presence... members) {
    return reading(Optional.of(holder), Optional.empty(), false, members);
  }

  static Reading resignedBy(Presence holder, Handover note, Presence... members) {
    return reading(Optional.of(holder), Optional.of(note), false, members);
  }

  private static Reading reading(
      Optional<Presence> last, Optional<Handover> note, boolean held, Presence... members) {
    Optional<Claim> claim = last.map(holder -> new Claim(holder.run(), holder.id(), "because"));
    return new Reading(
        new Term(1, claim, note),
        held ? claim.map(value -> new Owned<>(value, 1)) : Optional.empty(),
        Stream.of(members).map(member -> new Owned<>(member, 1)).toList());
  }
}
