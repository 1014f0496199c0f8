package dev.baton.chaos.drill;

import static dev.baton.chaos.drill.Fault.Leader.CHANGES;
import static dev.baton.chaos.drill.Fault.Leader.EITHER;
import static dev.baton.chaos.drill.Fault.Leader.STAYS;

import dev.baton.chaos.cluster.Cluster;
import java.util.List;
import java.util.stream.Stream;

/** All drills, in the order in which they run. */
final class Catalog {
  /**
   * The faults that share a cluster, and that the soak mixes. Followers grow patient once two live
   * leaders have missed a challenge within a minute, so no failover is timed after the second.
   */
  private static final List<Fault> SHARED =
      List.of(
          Fault.of("switchover", "a planned change of leader", CHANGES, NodeFaults::switchover)
              .withinSeconds(0.3),
          Fault.of("stop-leader", "SIGTERM to the leader", CHANGES, NodeFaults::stopLeader)
              .withinSeconds(1),
          Fault.of(
                  "rolling-restart",
                  "each node is stopped and started in turn",
                  CHANGES,
                  NodeFaults::rollingRestart)
              .withinSeconds(1),
          Fault.of("kill-leader", "SIGKILL to the leader", CHANGES, NodeFaults::killLeader)
              .withinSeconds(0.5),
          Fault.of(
                  "freeze-leader",
                  "the leader freezes, and wakes after its successor has written",
                  CHANGES,
                  NodeFaults::freezeLeader)
              .withinSeconds(2.5),
          Fault.of(
                  "isolate-leader",
                  "the leader is cut off from everything",
                  CHANGES,
                  NetworkFaults::isolateLeader)
              .withinSeconds(5),
          Fault.of(
                  "replica-refuses",
                  "the replica in use refuses connections",
                  STAYS,
                  ClickHouseFaults::replicaRefuses)
              .withinSeconds(2),
          Fault.of(
                  "replica-hangs",
                  "the replica in use hangs",
                  STAYS,
                  ClickHouseFaults::replicaHangs)
              .withinSeconds(5),
          Fault.of(
                  "replica-read-only",
                  "the replica in use turns read-only",
                  STAYS,
                  ClickHouseFaults::replicaReadOnly)
              .withinSeconds(5),
          Fault.of("replica-killed", "SIGKILL to the replica in use", STAYS, ReplicaFaults::killed)
              .onReplicas()
              .withinSeconds(2),
          Fault.of("replica-frozen", "SIGSTOP to the replica in use", STAYS, ReplicaFaults::frozen)
              .onReplicas()
              .withinSeconds(5),
          Fault.of(
                  "replica-killed-with-part",
                  "SIGKILL to the replica in use while it alone holds a part",
                  STAYS,
                  ReplicaFaults::killedWithItsPart)
              .onReplicas()
              .withinSeconds(5),
          Fault.of(
                  "replica-loses-keeper",
                  "the replica in use is cut off from Keeper",
                  STAYS,
                  ReplicaFaults::cutFromKeeper)
              .onReplicas()
              .withinSeconds(5),
          Fault.of(
                  "replica-wiped",
                  "the replica in use loses its disk, and comes back",
                  STAYS,
                  ReplicaFaults::wiped)
              .onReplicas()
              .withinSeconds(5),
          Fault.of(
              "insert-ack-lost",
              "acknowledgements of inserts are lost",
              STAYS,
              ClickHouseFaults::insertAckLost),
          Fault.of(
              "ledger-ack-lost",
              "acknowledgements of ledger writes are lost",
              STAYS,
              ClickHouseFaults::ledgerAckLost),
          Fault.of(
              "ledger-write-late",
              "ledger writes land late, one after its sender's death",
              CHANGES,
              ClickHouseFaults::ledgerWriteLate),
          Fault.of("slow-insert", "a large insert is merely slow", STAYS, Loads::slowInsert),
          Fault.of(
              "clickhouse-down",
              "all of ClickHouse is down for seconds",
              STAYS,
              ClickHouseFaults::down),
          Fault.of("clickhouse-killed", "SIGKILL to ClickHouse", STAYS, ClickHouseFaults::killed),
          Fault.of(
              "zookeeper-lost", "one of three ZooKeepers is lost", STAYS, KeeperFaults::oneLost),
          Fault.of(
              "zookeeper-down",
              "all ZooKeepers are down for longer than a session",
              EITHER,
              KeeperFaults::allDown),
          Fault.of(
              "session-expired",
              "the leader's ZooKeeper session expires",
              CHANGES,
              KeeperFaults::sessionExpired),
          Fault.of(
              "isolate-followers",
              "the followers are cut off from the leader alone",
              STAYS,
              NetworkFaults::isolateFollowers),
          Fault.of(
              "leader-loses-mysql",
              "the leader alone loses MySQL",
              CHANGES,
              NetworkFaults::leaderLosesMySql),
          Fault.of(
              "leader-loses-clickhouse",
              "the leader alone loses ClickHouse",
              CHANGES,
              NetworkFaults::leaderLosesClickHouse),
          Fault.of("mysql-restart", "MySQL is restarted", STAYS, MySqlFaults::restart),
          Fault.of(
              "mysql-link-cut",
              "the binlog link is cut in mid-transaction",
              EITHER,
              MySqlFaults::linkCut),
          Fault.of(
              "mysql-link-frozen",
              "the binlog link freezes in mid-transaction",
              EITHER,
              MySqlFaults::linkFrozen),
          Fault.of("kill-all", "SIGKILL to all nodes at once", CHANGES, NodeFaults::killAll),
          Fault.of(
              "restart-at-once",
              "the leader is killed, and restarted at once under its id",
              CHANGES,
              NodeFaults::restartAtOnce),
          Fault.of("duplicate-id", "two live nodes have one id", EITHER, NodeFaults::duplicateId));

  /** The drills that need a cluster or servers of their own, or minutes. */
  private static final List<Drill> APART =
      List.of(
          Fault.of(
                  "wrong-clocks",
                  "the nodes' clocks jump hours ahead and behind",
                  CHANGES,
                  Clocks::wrongClocks)
              .onItsOwnCluster(Clocks::prepare),
          Fault.of(
                  "clickhouse-outage",
                  "all of ClickHouse is down for 3 minutes, with a backlog larger than the heap",
                  STAYS,
                  Loads::outage)
              .onItsOwnCluster(Loads::smallHeap)
              .takingMinutes(),
          Fault.of("full-load", "10 minutes at full load", STAYS, Loads::fullLoad)
              .onItsOwnCluster(cluster -> {})
              .takingMinutes(),
          Fault.of(
                  "verify-live",
                  "a large table is verified under writes, with and without wrong rows",
                  STAYS,
                  VerifyLive::play)
              .onItsOwnCluster(VerifyLive::prepare)
              .takingMinutes(),
          Fault.of(
                  "kill-leader-without-keeper",
                  "SIGKILL to the leader of nodes that elect through the ledger's table",
                  CHANGES,
                  NodeFaults::killLeader)
              .onItsOwnCluster(Catalog::withoutKeeper)
              .withinSeconds(3),
          Fault.of(
                  "freeze-leader-without-keeper",
                  "such a leader freezes, and wakes after its successor has written",
                  CHANGES,
                  NodeFaults::freezeLeader)
              .onItsOwnCluster(Catalog::withoutKeeper),
          Fault.of(
                  "replica-killed-without-keeper",
                  "SIGKILL to the replica through which such nodes elect",
                  STAYS,
                  ReplicaFaults::killed)
              .onItsOwnCluster(Catalog::withoutKeeper)
              .onReplicas(),
          new LostReplica(),
          new Aggregates(),
          new SourcePromoted(),
          new SourcesAndShards(),
          new Soak(SHARED));

  private Catalog() {}

  static List<Drill> all() {
    return Stream.of(SHARED, APART, CopyDrill.ALL).<Drill>flatMap(List::stream).toList();
  }

  /** The named drills; without names, all but the long ones. */
  static List<Drill> select(List<String> names) {
    return all().stream()
        .filter(drill -> names.isEmpty() ? !drill.isLong() : names.contains(drill.name()))
        .toList();
  }

  private static void withoutKeeper(Cluster cluster) {
    cluster.nodes().forEach(node -> node.set("keeper.connect", ""));
  }
}
