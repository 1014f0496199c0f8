package dev.baton.node.server;

import dev.baton.coordinator.problem.Problem;
import dev.baton.coordinator.problem.ProblemException;
import dev.baton.node.api.Refusal;
import dev.baton.node.catalog.Catalog;
import dev.baton.node.catalog.CommittedState;
import dev.baton.node.check.RulePreview;
import dev.baton.node.clickhouse.ddl.PreviousWriter;
import dev.baton.node.clickhouse.ddl.TargetInspector;
import dev.baton.node.clickhouse.store.SchemaHistory;
import dev.baton.node.config.CaptureConfig;
import dev.baton.node.config.Configuration;
import dev.baton.node.config.ConfigurationException;
import dev.baton.node.monitor.SharedSettings;
import dev.baton.v1.ReloadResponse;
import java.util.List;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Supplier;

/** Reads a node's configuration again, tests it, and offers it to the node's host. */
final class Reloads {
  private static final int MOST_SHOWN = 1000;

  private final Supplier<Configuration> reader;
  private final BiConsumer<Configuration, Connections> host;
  private final Configuration running;
  private boolean over;

  Reloads(
      Configuration running,
      Supplier<Configuration> reader,
      BiConsumer<Configuration, Connections> host) {
    this.running = running;
    this.reader = reader;
    this.host = host;
  }

  /** Changes nothing unless the whole configuration is good, and its servers let it in. */
  synchronized ReloadResponse reload(NodeComponents node, boolean apply)
      throws InterruptedException {
    if (over) {
      throw new Refusal(Refusal.Kind.NOT_LEADER, node.self() + " is taking up its configuration.");
    }
    Configuration next = read();
    List<String> changed = running.changesIn(next);
    List<String> fixed = changed.stream().filter(Configuration::needsRestart).toList();
    if (!fixed.isEmpty()) {
      throw new Refusal(
          Refusal.Kind.INVALID, "Only a restart changes %s.".formatted(String.join(", ", fixed)));
    }
    Optional<Catalog> catalog = node.feeds().committed().map(CommittedState::catalog);
    ReloadResponse.Builder answer =
        ReloadResponse.newBuilder()
            .setNode(node.self().value())
            .addAllChanged(changed)
            .setCapture(SchemaHistory.digest(next.settings().capture()))
            .putAllDigests(SharedSettings.digests(next.settings()))
            .setReady(
                catalog.isPresent()
                    || node.roster().members().stream()
                        .anyMatch(it -> it.id().equals(node.self()) && it.able()))
            .setInForce(catalog.filter(this::isInForce).isPresent());
    if (!changed.isEmpty()) {
      Connections connections = Connections.open(next.settings());
      try {
        Optional<Problem> outage = connections.outage();
        if (outage.isPresent()) {
          throw new ProblemException(outage.get());
        }
        catalog.filter(it -> !apply).ifPresent(it -> answer.addAllTables(preview(it, connections)));
        over = apply;
      } finally {
        if (over) {
          host.accept(next, connections);
        } else {
          connections.close();
        }
      }
    }
    return answer.build();
  }

  private Configuration read() {
    try {
      return reader.get();
    } catch (ConfigurationException e) {
      throw new Refusal(Refusal.Kind.INVALID, String.valueOf(e.getMessage()));
    }
  }

  private boolean isInForce(Catalog catalog) {
    CaptureConfig own = running.settings().capture();
    return catalog.capture().learningFrom(own).equals(own)
        && !catalog.ddlPlan().hasSteps()
        && catalog.backlogs().firstPlans().stream()
            .allMatch(it -> !catalog.backlogs().blocking(it).isEmpty());
  }

  /** Throws if the settings would halt a table. */
  private static List<String> preview(Catalog catalog, Connections next) {
    CaptureConfig capture = next.settings().capture().learningFrom(catalog.capture());
    if (capture.equals(catalog.capture())) {
      return List.of();
    }
    RulePreview preview =
        RulePreview.of(
            catalog,
            capture,
            next.source()
                .lookup(next.source().empty())
                .schemaSnapshot(capture::captures)
                .tables()
                .values(),
            new TargetInspector(
                next.settings().name(), next.clickHouse().targetServers, PreviousWriter.NONE));
    if (!preview.refusals().isEmpty()) {
      throw new Refusal(Refusal.Kind.INVALID, preview.refusals().get(0).toString());
    }
    return preview.changes().stream().limit(MOST_SHOWN).toList();
  }
}
