package dev.baton.chaos.drill;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;

/** A quick selection, on one cluster. Gaps depend on the machine, so they are not judged here. */
class DrillIT {
  private static final List<String> SELECTION =
      List.of(
          "switchover",
          "kill-leader",
          "freeze-leader",
          "replica-read-only",
          "insert-ack-lost",
          "ledger-ack-lost",
          "ledger-write-late",
          "clickhouse-killed",
          "leader-loses-mysql",
          "mysql-link-cut");

  private static final Site SITE = Site.untimed();

  @TestFactory
  Stream<DynamicTest> losesAndRepeatsNothing() {
    List<Drill> drills = Catalog.select(SELECTION);
    assertThat(drills).hasSameSizeAs(SELECTION);
    return drills.stream()
        .map(drill -> DynamicTest.dynamicTest(drill.name(), () -> requireCorrect(drill)));
  }

  @AfterAll
  static void noNodeLoggedAnError() {
    SITE.close();
    assertThat(SITE.logFindings()).isEmpty();
  }

  private static void requireCorrect(Drill drill) {
    Result result = SITE.run(drill);
    assertThat(result.isCorrect()).as("%s", result.findings()).isTrue();
  }
}
