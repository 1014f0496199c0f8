package dev.baton.chaos.product;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import com.google.protobuf.util.JsonFormat;
import dev.baton.chaos.Servers;
import dev.baton.chaos.cluster.Cluster;
import dev.baton.chaos.process.Child;
import dev.baton.chaos.process.Folders;
import dev.baton.chaos.process.Log;
import dev.baton.chaos.stack.Stack;
import dev.baton.chaos.workload.CountingViews;
import dev.baton.chaos.workload.SteadyWriter;
import dev.baton.v1.DrillReport;
import dev.baton.v1.DrillReport.Step;
import dev.baton.v1.Replica;
import dev.baton.v1.Status;
import dev.baton.v1.Verification;
import java.io.IOException;
import java.time.Duration;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** {@code baton drill --config}, on a cluster under load. */
@ExtendWith(Servers.class)
@Tag("long")
class DrillCommandIT {
  @Test
  void itAsksRefusesDrillsAndPutsBackEvenIfInterrupted(Stack stack) throws IOException {
    try (Scene scene = new Scene(stack, "drilled", 2);
        SteadyWriter writer = SteadyWriter.create(stack.mysql(), scene.name, 20, 1)) {
      Cluster cluster = scene.cluster.start();
      CountingViews views = CountingViews.attach(stack, writer);
      Status before = cluster.await("no notice", status -> status.getProblemsCount() == 0);

      assertThat(cluster.baton("drill").expect(2).err()).contains("Go on? [y/N]", "--yes");
      cluster.links().replicas().get(1).refuse();
      scene.awaitHealth(1, false);
      assertThat(cluster.baton("drill", "--yes").expect(1).err())
          .contains("not healthy", "nothing was changed");
      cluster.links().replicas().get(1).pass();
      assertThat(scene.awaitHealth(1, true).getEpoch()).isEqualTo(before.getEpoch());

      writer.start(Duration.ofMillis(50));
      DrillReport report =
          report(cluster.baton("drill", "--yes", "--format", "json").expect(0).out());
      assertThat(report.getStepsList())
          .filteredOn(it -> it.getKind() == Step.Kind.REPLICA)
          .extracting(Step::getTo)
          .containsExactlyInAnyOrderElementsOf(
              Lists.transform(before.getReplicasList(), Replica::getUrl));
      assertThat(report.getStepsList())
          .extracting(Step::getKind)
          .endsWith(Step.Kind.SWITCHOVER, Step.Kind.CRASH);
      assertThat(Iterables.getLast(report.getStepsList()).getChanges()).isPositive();
      assertThat(report.getTablesList())
          .extracting(Verification::getOutcome)
          .containsExactly(Verification.Outcome.EQUAL, Verification.Outcome.EQUAL);
      assertThat(scene.history("LEADER"))
          .anyMatch(event -> event.getDetail().contains("stopped answering"));
      requireAsBefore(cluster, before);

      writer.stop();
      String executed = stack.mysql().position();
      long epoch = cluster.awaitCaughtUp().getEpoch();
      Log out = new Log(Folders.temporary().resolve("out"));
      Child drill = cluster.startBaton(out, "drill", "--yes");
      cluster.await("another leader", status -> status.getEpoch() > epoch);
      assertThat(drill.stop()).isNotZero();
      assertThat(out.text())
          .contains("FAILED", "It was interrupted.", "The first leader leads again");
      requireAsBefore(cluster, before);
      assertThat(stack.mysql().position()).isEqualTo(executed);

      scene.requireEqual("orders", "payments");
      views.requireExactlyOnce();
    }
  }

  private static void requireAsBefore(Cluster cluster, Status before) {
    // The node that simulated a crash may be DOWN for a moment longer.
    cluster.awaitMembers();
    Status after = cluster.awaitCaughtUp();
    assertThat(after.getNodesList()).isEqualTo(before.getNodesList());
    assertThat(Lists.transform(after.getReplicasList(), Replica::getActive))
        .isEqualTo(Lists.transform(before.getReplicasList(), Replica::getActive));
  }

  private static DrillReport report(String out) throws IOException {
    DrillReport.Builder report = DrillReport.newBuilder();
    JsonFormat.parser().merge(Iterables.getLast(out.lines().toList()), report);
    return report.build();
  }
}
