package dev.baton.chaos.bench;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.baton.chaos.OneServer;
import dev.baton.chaos.Servers;
import dev.baton.chaos.stack.NativeStack;
import dev.baton.chaos.stack.Stack;
import dev.baton.chaos.terminal.Screen;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(Servers.class)
@OneServer
@Tag("long")
class BenchIT {
  /** The benchmark itself fails if a contender's rows are wrong. */
  @Test
  void allContendersDrainASmallBacklog(Stack stack) {
    assumeTrue(stack instanceof NativeStack);
    Scores scores = new Scores();
    Set<Part> parts = Set.of(Part.FLOOR, Part.BASELINE, Part.ALTERS);
    stack.mysql().offerTls();

    new Bench(Screen.standard(), (NativeStack) stack, 10_000, 1, parts, scores).run();

    assertThat(scores.bars())
        .containsOnlyKeys(
            "Baton",
            "Baton, a new JVM",
            "Baton, after a takeover",
            "the floor",
            "Debezium, into nothing");
    assertThat(scores.bars().values()).allMatch(rate -> Double.isFinite(rate.median()));
  }

  /** The benchmark itself fails if a table's rows are wrong. No time is held to a limit here. */
  @Test
  void everyOperationIsMeasuredOnAFewTables(Stack stack) {
    assumeTrue(stack instanceof NativeStack);
    try {
      TablesBench.Result result = new TablesBench(Screen.standard(), stack, 3, Duration.ZERO).run();

      assertThat(result.operations()).containsOnlyKeys(Operation.values());
      assertThat(result.firstRow()).isPositive();
    } finally {
      stack.dropDatabase(TablesBench.DATABASE);
    }
  }

  /** No time is held to a limit here. */
  @Test
  void verificationIsMeasuredForBothKindsOfKey(Stack stack) {
    assumeTrue(stack instanceof NativeStack);
    try {
      assertThat(new VerifyBench(Screen.standard(), stack, 1000, Duration.ofSeconds(1)).run())
          .extracting(phase -> phase.compared() > 0)
          .containsExactly(false, true, true);
    } finally {
      stack.dropDatabase(VerifyBench.DATABASE);
    }
  }

  /** The benchmark itself fails if a child's rows are wrong. */
  @Test
  void cascadesAreMeasuredInASmallTable(Stack stack) {
    assumeTrue(stack instanceof NativeStack);
    try {
      assertThat(
              new CascadeBench(Screen.standard(), stack, List.of(CascadeBench.LEAST_ROWS))
                  .run()
                  .get(0)
                  .cascades())
          .hasSameSizeAs(CascadeBench.TOUCHED);
    } finally {
      stack.dropDatabase(CascadeBench.DATABASE);
    }
  }

  /** The benchmark itself fails if a source's rows are wrong. */
  @Test
  void twoSourcesAreMeasured(Stack stack) {
    assumeTrue(stack instanceof NativeStack);
    try {
      SourcesBench.Result result =
          new SourcesBench(Screen.standard(), (NativeStack) stack, 2, 1, Duration.ofSeconds(2))
              .run();
      assertThat(result.busy().keeperRequests()).isGreaterThan(result.idle().keeperRequests());
      assertThat(result.idle().changes()).isZero();
    } finally {
      stack.dropDatabase(SourcesBench.DATABASE);
    }
  }

  @Test
  void bothCopyASmallTable(Stack stack) {
    assumeTrue(stack instanceof NativeStack);
    try {
      CopyBench.Result result = new CopyBench(Screen.standard(), stack, 10_000, 1).run();

      assertThat(result.table().isEqual()).as("%s", result.table()).isTrue();
      assertThat(result.table().rows()).isEqualTo(10_000);
    } finally {
      stack.dropDatabase(CopyBench.DATABASE);
    }
  }
}
