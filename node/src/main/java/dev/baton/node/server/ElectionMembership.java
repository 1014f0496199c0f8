package dev.baton.node.server;

import dev.baton.coordinator.election.Challenger;
import dev.baton.coordinator.election.CrashSimulator;
import dev.baton.coordinator.election.Directory;
import dev.baton.coordinator.election.Election;
import dev.baton.coordinator.election.KeeperElection;
import dev.baton.coordinator.election.Member;
import dev.baton.coordinator.election.Roster;
import dev.baton.coordinator.election.SoloElection;
import dev.baton.coordinator.ledger.Ledger;
import dev.baton.coordinator.problem.Code;
import dev.baton.coordinator.problem.ProblemException;
import dev.baton.node.clickhouse.store.SchemaHistory;
import dev.baton.node.config.Address;
import dev.baton.node.config.KeeperSettings;
import dev.baton.node.config.NodeSettings;
import dev.baton.node.config.Settings;
import dev.baton.node.monitor.SharedSettings;

/** A node's part in the election, through Keeper or alone. */
record ElectionMembership(
    Election election,
    Roster roster,
    Challenger challenger,
    CrashSimulator crashes,
    Runnable leave) {
  static ElectionMembership take(Settings settings) {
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
    if (keeper == null) {
      SoloElection solo = new SoloElection(self);
      return new ElectionMembership(solo, solo, solo, solo, () -> {});
    }

    KeeperElection shared =
        KeeperElection.open(
            keeper.ensemble(),
            settings.name(),
            keeper.sessionTimeout(),
            keeper.connectionTimeout(),
            self);
    return new ElectionMembership(shared, shared, shared, shared, shared::close);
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
    return roster.members().stream()
        .allMatch(member -> member.format() >= Ledger.FORMAT_WITH_SPOOL);
  }
}
