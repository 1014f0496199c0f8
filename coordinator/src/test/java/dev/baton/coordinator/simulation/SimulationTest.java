package dev.baton.coordinator.simulation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import java.util.ArrayList;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * {@code -Dbaton.seed=N} replays one seed and prints its trace. {@code -Dbaton.seeds=N} runs more
 * seeds than usual.
 */
class SimulationTest {
  private static final Set<Promise> ALL = EnumSet.allOf(Promise.class);
  private static final int SEEDS = Integer.getInteger("baton.seeds", 2000);
  private static final int SEEDS_TO_CATCH_SABOTAGE = 500;

  @Test
  void everyPromiseHoldsThroughEveryFault() {
    Long chosen = Long.getLong("baton.seed");
    if (chosen != null) {
      run(chosen, System.out::println);
      return;
    }
    Map<Event, Integer> seedsWith = new EnumMap<>(Event.class);
    for (long seed = 0; seed < SEEDS; seed++) {
      run(seed, null).forEach(event -> seedsWith.merge(event, 1, Integer::sum));
    }
    for (Event event : Event.values()) {
      assertThat(seedsWith.getOrDefault(event, 0))
          .as("seeds with %s", event)
          .isGreaterThan(SEEDS / 10);
    }
  }

  @Test
  void theyHoldWithTheElectionInARowAndAKilledLeaderCostsAtMostThreeSeconds() {
    Long chosen = Long.getLong("baton.seed");
    for (long seed :
        chosen == null ? LongStream.range(0, SEEDS / 25).toArray() : new long[] {chosen}) {
      Simulation simulation =
          new Simulation(
              new World(seed, chosen == null ? null : System.out::println),
              Sabotage.NONE,
              ALL,
              RowElections::new);
      assertThatCode(
              () -> {
                simulation.run();
                assertThat(simulation.timeFailover()).isLessThanOrEqualTo(3000);
              })
          .as("seed %d", seed)
          .doesNotThrowAnyException();
    }
  }

  /** Only the one promise is watched, so that the damage has to reach it. */
  @ParameterizedTest(name = "{0} breaks {1}")
  @CsvSource({
    "NO_RECORD, RECORDED_FIRST",
    "NO_RECORD, INSERTED_ONCE",
    "NO_RECORD, NOTHING_REUSED",
    "NO_TOKEN, INSERTED_ONCE",
    "NO_COMPARE_AND_SET, DEPOSED_IS_HARMLESS",
    "NO_COMPARE_AND_SET, INSERTED_ONCE",
    "NO_FENCE, DEPOSED_IS_HARMLESS",
    "NO_FENCE, INSERTED_ONCE",
    "NO_VERSION_FENCE, INSERTED_ONCE",
    "FALSE_ACKNOWLEDGEMENT, NOTHING_LOST",
    "NO_CONFIRMATION, NOTHING_LOST",
    "SPOOL_LOSES_BLOCKS, NOTHING_LOST",
    "SPOOL_LOSES_BLOCKS, SPOOL_COUNTED",
    "UPLOAD_NOT_HELD, IN_ORDER",
    "NEVER_BEHIND, IN_ORDER",
    "NEVER_STALLED, OTHERS_GO_ON",
    "EARLY_AMENDMENT, NO_EXCEPTION",
    "ABANDONED_WITH_BACKLOG, SPOOL_COUNTED",
    "STRAYS_DRAINED, INSERTED_ONCE",
    "MERGED_FIRST_RANGE, INSERTED_ONCE",
    "RANGE_NOT_FIXED, INSERTED_ONCE",
    "NO_DRAIN_FENCE, DEPOSED_IS_HARMLESS",
    "NO_DRAIN_FENCE, INSERTED_ONCE",
    "NO_CATALOG_FENCE, INSERTED_ONCE",
    "NO_DRAIN_CONFIRMATION, NOTHING_LOST",
    "NO_SUCCESSOR, LIVE"
  })
  void sabotageIsCaught(Sabotage sabotage, Promise promise) {
    assertThat(
            LongStream.range(0, SEEDS_TO_CATCH_SABOTAGE)
                .anyMatch(seed -> between(seed, sabotage, promise)))
        .as("some seed breaks %s", promise)
        .isTrue();
  }

  @Test
  void aSeedDecidesEverything() {
    assertThat(trace(7)).isEqualTo(trace(7)).isNotEqualTo(trace(8));
  }

  private static Set<Event> run(long seed, @Nullable Consumer<String> trace) {
    try {
      return new Simulation(seed, Sabotage.NONE, ALL, trace).run();
    } catch (Violation | RuntimeException e) {
      throw new AssertionError(
          "Seed %d failed; replay it with -Dbaton.seed=%d. %s"
              .formatted(seed, seed, e.getMessage()),
          e);
    }
  }

  private static boolean between(long seed, Sabotage sabotage, Promise promise) {
    try {
      new Simulation(seed, sabotage, EnumSet.of(promise), null).run();
      return false;
    } catch (Violation violation) {
      return violation.promise == promise;
    }
  }

  private static List<String> trace(long seed) {
    List<String> lines = new ArrayList<>();
    run(seed, lines::add);
    return lines;
  }
}
