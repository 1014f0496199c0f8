package dev.baton.node.run;

import dev.baton.coordinator.problem.Code;
import dev.baton.coordinator.problem.Problem;
import dev.baton.node.source.GtidSet;
import dev.baton.node.source.ServerState;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * How long the oldest transaction that is not in ClickHouse has waited. It compares no two
 * machines' clocks: it is the age of the first look at the source that showed more than is
 * committed, or, if more, the age of the oldest transaction under way by the source's own clock.
 */
final class Lag {
  private static final int MAX_SAMPLES = 600;

  private final List<ServerState> samples = new ArrayList<>();
  private @Nullable ServerState latest;

  synchronized void sample(ServerState state) {
    if (latest == null || state.nanos() != latest.nanos()) {
      latest = state;
      if (samples.size() >= MAX_SAMPLES) {
        // Halves the resolution, and keeps the oldest.
        for (int i = samples.size() - 1; i > 0; i -= 2) {
          samples.remove(i);
        }
      }
      samples.add(state);
    }
  }

  /** {@code oldestCommitMicros} is 0 if no transaction is under way. */
  synchronized Duration of(GtidSet committed, long oldestCommitMicros) {
    if (latest == null) {
      return Duration.ZERO;
    }
    // What a replaced source had, and its successor hasn't, will never be committed.
    GtidSet wanted = latest.executed();
    samples.removeIf(
        sample ->
            !wanted.containsAll(sample.executed()) || committed.containsAll(sample.executed()));
    long now = System.nanoTime();
    long nanos = samples.isEmpty() ? 0 : now - samples.get(0).nanos();
    if (oldestCommitMicros > 0) {
      nanos =
          Math.max(
              nanos, (latest.clockMicros() - oldestCommitMicros) * 1000 + now - latest.nanos());
    }
    return Duration.ofNanos(nanos);
  }

  /** Warns once half of the binlog's retention is used up. */
  synchronized Optional<Problem> retentionWarning(Duration lag) {
    if (latest == null
        || latest.retention().isZero()
        || lag.multipliedBy(2).compareTo(latest.retention()) < 0) {
      return Optional.empty();
    }
    return Optional.of(
        Problem.of(
            Code.BINLOG_RETENTION,
            "Baton is %d s behind, and the source keeps its binlog for %d s"
                .formatted(lag.toSeconds(), latest.retention().toSeconds()),
            "Raise binlog_expire_logs_seconds now, then remove what holds Baton up."));
  }
}
