package dev.baton.chaos.drill;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.chaos.Servers;
import dev.baton.chaos.stack.Stack;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.TestFactory;

/** Drills on one cluster. Gaps depend on the machine, so they are not judged here. */
class DrillIT {
  private static final Site SITE = Site.untimed();

  @TestFactory
  Stream<DynamicTest> aQuickSelectionLosesAndRepeatsNothing() {
    return tests("kill-leader", "replica-killed-with-part");
  }

  @Tag("long")
  @TestFactory
  Stream<DynamicTest> furtherDrillsLoseAndRepeatNothing() {
    return tests(
        "switchover",
        "ledger-write-late",
        "replica-wiped",
        "ledger-ack-lost",
        "freeze-leader",
        "replica-read-only",
        "replica-killed",
        "replica-frozen",
        "replica-loses-keeper",
        "insert-ack-lost",
        "clickhouse-killed",
        "leader-loses-mysql",
        "mysql-link-cut",
        "freeze-leader-without-keeper",
        "replica-killed-without-keeper");
  }

  @AfterAll
  static void noNodeLoggedAnError() {
    SITE.close();
    assertThat(SITE.logFindings()).isEmpty();
  }

  private static Stream<DynamicTest> tests(String... names) {
    List<Drill> drills = Catalog.select(List.of(names));
    assertThat(drills).hasSameSizeAs(names);
    return drills.stream()
        .map(drill -> DynamicTest.dynamicTest(drill.name(), () -> requireCorrect(drill)));
  }

  private static void requireCorrect(Drill drill) {
    Servers.require(SITE.canRun(drill), Stack.WITHOUT_REPLICAS);
    Result result = SITE.run(drill);
    assertThat(result.isCorrect()).as("%s", result.findings()).isTrue();
  }
}
