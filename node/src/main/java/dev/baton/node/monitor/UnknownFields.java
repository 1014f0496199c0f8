package dev.baton.node.monitor;

import dev.baton.coordinator.io.Replicas;
import dev.baton.coordinator.ledger.Ledger;
import dev.baton.v1.Unknown;
import java.util.ArrayList;
import java.util.List;

/** The parts of a status that are stale or missing, because what would tell is out of reach. */
final class UnknownFields {
  private final List<Unknown> all = new ArrayList<>();

  private UnknownFields() {}

  static List<Unknown> of(
      MonitoredNode components, boolean leading, Ledger ledger, boolean hasCatalog) {
    UnknownFields unknowns = new UnknownFields();
    boolean clickHouseDown = components.clickHouseOutage().get().isPresent();
    if (!leading) {
      unknowns.add(
          "No leader answers, so this is only what %s sees.".formatted(components.self()),
          "leader",
          "throughput",
          "problems");
    }
    if (leading && !hasCatalog) {
      unknowns.add(
          "The leader has yet to load the catalog, and shows the one that it last read.", "tables");
    }
    if (!leading && ledger.equals(Ledger.ABSENT)) {
      unknowns.add(
          components.self() + " has read no ledger since it started.",
          "epoch",
          "position",
          "tables");
    } else if (clickHouseDown || components.coordinator().view().problem().isPresent()) {
      unknowns.add(
          "The last that ClickHouse confirmed is shown. It may hold a little more.",
          "position.gtids");
    }
    if (!components.roster().current()) {
      unknowns.add("Keeper can't be reached, so the nodes that were last seen are shown.", "nodes");
    }
    Replicas replicas = components.targetServers().replicas();
    if (clickHouseDown || replicas.all().stream().anyMatch(it -> replicas.fault(it).isPresent())) {
      unknowns.add("A replica that is not healthy keeps its last lag.", "replicas.lagSeconds");
    }
    if (components.source().outage().isPresent()) {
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
