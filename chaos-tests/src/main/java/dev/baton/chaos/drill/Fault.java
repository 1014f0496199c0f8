package dev.baton.chaos.drill;

import dev.baton.chaos.cluster.Cluster;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * A drill on three nodes under the steady writer. The script makes the fault, and waits for proof
 * that it fired; the {@link Scene} mends it and checks what holds for every fault.
 *
 * @param setup prepares a cluster of its own; without one, the drill shares the running cluster
 */
record Fault(
    String name,
    String summary,
    Leader leader,
    Consumer<Scene> script,
    Optional<Duration> target,
    Optional<Consumer<Cluster>> setup,
    boolean isLong,
    boolean needsReplicas)
    implements Drill {

  /** What the fault must do to the leader. */
  enum Leader {
    STAYS,
    CHANGES,
    EITHER
  }

  static Fault of(String name, String summary, Leader leader, Consumer<Scene> script) {
    return new Fault(
        name, summary, leader, script, Optional.empty(), Optional.empty(), false, false);
  }

  Fault withinSeconds(double seconds) {
    Optional<Duration> gap = Optional.of(Duration.ofMillis(Math.round(seconds * 1000)));
    return new Fault(name, summary, leader, script, gap, setup, isLong, needsReplicas);
  }

  Fault onItsOwnCluster(Consumer<Cluster> prepare) {
    return new Fault(
        name, summary, leader, script, target, Optional.of(prepare), isLong, needsReplicas);
  }

  Fault takingMinutes() {
    return new Fault(name, summary, leader, script, target, setup, true, needsReplicas);
  }

  Fault onReplicas() {
    return new Fault(name, summary, leader, script, target, setup, isLong, true);
  }

  @Override
  public Result run(Site site) {
    Rig rig = setup.map(prepare -> site.ownRig(name, prepare)).orElseGet(site::sharedRig);
    Scene scene = new Scene(site, rig);
    return scene.record(this, () -> scene.play(this));
  }
}
