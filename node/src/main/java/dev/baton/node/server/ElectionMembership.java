package dev.baton.node.server;

import dev.baton.coordinator.election.Directory;
import dev.baton.coordinator.election.ElectionThread;
import dev.baton.coordinator.election.Elector;
import dev.baton.coordinator.election.Member;
import dev.baton.coordinator.election.NodeId;
import dev.baton.coordinator.ledger.Ledger;
import dev.baton.coordinator.problem.Code;
import dev.baton.coordinator.problem.ProblemException;
import dev.baton.node.clickhouse.ServerGroup;
import dev.baton.node.clickhouse.store.KeeperMapElection;
import dev.baton.node.clickhouse.store.SchemaHistory;
import dev.baton.node.config.Address;
import dev.baton.node.config.KeeperSettings;
import dev.baton.node.config.NodeSettings;
import dev.baton.node.config.Settings;
import dev.baton.node.monitor.SharedSettings;
import java.time.Duration;
import java.util.Optional;

/** A node's part in the election, through Keeper or through the ledger's table. */
final class ElectionMembership {
  /** Of a node in the ledger's table. Failover doesn't wait for it. */
  private static final Duration LEASE = Duration.ofSeconds(10);

  private final ElectionThread thread;
  private final boolean inKeeper;
  private Optional<NodeId> lastStranger = Optional.empty();

  ElectionMembership(Settings settings, ServerGroup ledgerServers) {
    Member self =
        new Member(
            settings.node().id(),
            settings.node().advertised().toString(),
            pageUrl(settings.node()),
            Ledger.FORMAT,
            SchemaHistory.digest(settings.capture()),
            true,
            SharedSettings.digests(settings));
    KeeperSettings keeper = settings.keeper().orElse(null);
    inKeeper = keeper != null;
    thread =
        ElectionThread.start(
            host ->
                keeper == null
                    ? Elector.inRow(
                        new KeeperMapElection(
                            settings.name(), ledgerServers, settings.ledger().table()),
                        settings.name(),
                        LEASE,
                        self,
                        host)
                    : Elector.inKeeper(
                        keeper.ensemble(),
                        settings.name(),
                        keeper.sessionTimeout(),
                        keeper.connectionTimeout(),
                        self,
                        host));
  }

  Elector elector() {
    return thread.elector();
  }

  void leave() {
    thread.close();
  }

  /**
   * Notes who has taken the epoch from this node, and tells whether that one elects through Keeper
   * while this one doesn't. The two would take it from each other for ever. A single time proves
   * nothing, since it may have joined while this node was frozen. For one thread.
   */
  boolean losesToAnotherElection(NodeId winner) {
    Optional<NodeId> before = lastStranger;
    lastStranger =
        Optional.of(winner)
            .filter(
                id ->
                    !inKeeper
                        && elector().nodes().stream().noneMatch(node -> node.id().equals(id)));
    return lastStranger.isPresent() && lastStranger.equals(before);
  }

  private static String pageUrl(NodeSettings node) {
    return "%s://%s/"
        .formatted(
            node.credentials().tls().isPresent() ? "https" : "http",
            new Address(node.advertisedHost(), node.httpPort()));
  }

  /** Throws if Keeper refuses the certificate or the password. One that is down is waited for. */
  static void requireAccess(KeeperSettings keeper, String cluster) {
    try {
      if (keeper.ensemble().secured()) {
        var unused = Directory.members(keeper.ensemble(), cluster, keeper.connectionTimeout());
      }
    } catch (ProblemException e) {
      if (e.problem().code() != Code.KEEPER_UNREACHABLE) {
        throw e;
      }
    }
  }

  /** Whether no live node is of the release with format 1. */
  boolean allUpgraded() {
    return elector().members().stream()
        .allMatch(member -> member.format() >= Ledger.FORMAT_WITH_SPOOL);
  }
}
