package dev.baton.node.targets;

import dev.baton.coordinator.commit.Verdict;
import dev.baton.coordinator.io.Outcome;
import dev.baton.coordinator.problem.Problem;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** Reads the outcome of an insert. One that is neither of these is fenced or unknown. */
public final class Verdicts {
  private Verdicts() {}

  public static Optional<Verdict.Acknowledged> acknowledged(Outcome<Verdict> outcome) {
    return as(Verdict.Acknowledged.class, outcome);
  }

  public static Optional<Problem> refusal(Outcome<Verdict> outcome) {
    return as(Verdict.Refused.class, outcome).map(Verdict.Refused::problem);
  }

  /** Of all parts of a block, once each has its answer. */
  public static CompletableFuture<Outcome<Verdict>> worst(List<TargetDatabase.Insert> parts) {
    return parts.stream()
        .map(TargetDatabase.Insert::answer)
        .reduce((one, other) -> one.thenCombine(other, Verdicts::worse))
        .orElseThrow();
  }

  /** A refusal counts whatever else happened; otherwise any doubt has all parts sent again. */
  private static Outcome<Verdict> worse(Outcome<Verdict> one, Outcome<Verdict> other) {
    boolean unconfirmed =
        acknowledged(one).filter(Verdict.Acknowledged::awaitedQuorum).isPresent()
            && acknowledged(other).isPresent();
    return refusal(other).isPresent() || (acknowledged(one).isPresent() && !unconfirmed)
        ? other
        : one;
  }

  private static <V extends Verdict> Optional<V> as(Class<V> kind, Outcome<Verdict> outcome) {
    return outcome instanceof Outcome.Known<Verdict> known && kind.isInstance(known.value())
        ? Optional.of(kind.cast(known.value()))
        : Optional.empty();
  }
}
