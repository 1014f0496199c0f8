package dev.baton.node.run;

import dev.baton.coordinator.ledger.Ledger;
import dev.baton.v1.Unknown;
import java.util.ArrayList;
import java.util.List;

/** The parts of a status that are stale or missing, because what would tell is out of reach. */
final class Unknowns {
  private final List<Unknown> all = new ArrayList<>();

  private Unknowns() {}

  static List<Unknown> of(Parts parts, boolean leading, Ledger ledger) {
    Unknowns unknowns = new Unknowns();
    boolean clickHouseDown = parts.clickHouse().outage().isPresent();
    if (!leading) {
      unknowns.add(
          "No leader answers, so this is only what %s sees.".formatted(parts.self()),
          "leader",
          "throughput",
          "problems");
    }
    if (!leading && ledger.equals(Ledger.ABSENT)) {
      unknowns.add(
          parts.self() + " has read no ledger since it started.", "epoch", "position", "tables");
    } else if (clickHouseDown || parts.coordinator().view().problem().isPresent()) {
      unknowns.add(
          "The last that ClickHouse confirmed is shown. It may hold a little more.",
          "position.gtids");
    }
    if (!parts.roster().current()) {
      unknowns.add("Keeper can't be reached, so the nodes that were last seen are shown.", "nodes");
    }
    if (clickHouseDown) {
      unknowns.add("A replica that doesn't answer keeps its last lag.", "replicas.lagSeconds");
    }
    if (parts.source().outage().isPresent()) {
      unknowns.add(
          "MySQL is out of sight, so the lag counts from when it was last seen.",
          "position.lagSeconds");
    }
    return unknowns.all;
  }

  private void add(String reason, String... fields) {
    all.add(Unknown.newBuilder().addAllFields(List.of(fields)).setReason(reason).build());
  }
}
