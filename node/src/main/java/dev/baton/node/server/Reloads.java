package dev.baton.node.server;

import com.google.common.collect.Maps;
import dev.baton.coordinator.election.NodeId;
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
import dev.baton.node.config.Settings;
import dev.baton.node.config.StreamName;
import dev.baton.node.monitor.SharedSettings;
import dev.baton.node.schema.TableDefinition;
import dev.baton.v1.ReloadResponse;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/** Reads a node's configuration again, tests it, and offers it to the node's host. */
final class Reloads {
  private static final int MOST_SHOWN = 1000;

  private final Supplier<Configuration> reader;
  private final BiConsumer<Configuration, Connections> host;
  private final Configuration running;
  private List<NodeComponents> sources = List.of();
  private boolean over;

  Reloads(
      Configuration running,
      Supplier<Configuration> reader,
      BiConsumer<Configuration, Connections> host) {
    this.running = running;
    this.reader = reader;
    this.host = host;
  }

  /** Before the first reload. */
  synchronized void serve(List<NodeComponents> all) {
    sources = all;
  }

  /** Changes nothing unless the whole configuration is good, and its servers let it in. */
  synchronized ReloadResponse reload(boolean apply) throws InterruptedException {
    NodeId self = running.settings().node().id();
    if (over) {
      throw new Refusal(Refusal.Kind.NOT_LEADER, self + " is taking up its configuration.");
    }
    Configuration next = read();
    List<String> changed = running.changesIn(next);
    List<String> fixed = changed.stream().filter(Configuration::needsRestart).toList();
    if (!fixed.isEmpty()) {
      throw new Refusal(
          Refusal.Kind.INVALID, "Only a restart changes %s.".formatted(String.join(", ", fixed)));
    }
    ReloadResponse.Builder answer =
        ReloadResponse.newBuilder()
            .setNode(self.value())
            .addAllChanged(changed)
            .setCapture(
                next.sources().stream()
                    .map(it -> it.stream().prefix() + SchemaHistory.digest(it.capture()))
                    .collect(Collectors.joining(",")))
            .setReady(sources.stream().allMatch(this::isReady))
            .setInForce(sources.stream().allMatch(Reloads::isInForce));
    for (Settings source : next.sources()) {
      SharedSettings.digests(source)
          .forEach((key, digest) -> answer.putDigests(source.stream().prefix() + key, digest));
    }
    if (running.settings().stream().sharesTargets()) {
      sources.forEach(
          it -> answer.putSourcesInForce(it.settings().stream().source(), isInForce(it)));
    }
    if (!changed.isEmpty()) {
      Connections connections = Connections.open(next);
      try {
        requireServers(connections, changed);
        if (!apply) {
          answer.addAllTables(preview(connections));
        }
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

  /** One of several sources may be down, unless the way to it has changed. */
  private static void requireServers(Connections next, List<String> changed) {
    Optional<Problem> outage =
        next.sources().stream()
            .filter(
                it ->
                    next.sources().size() == 1
                        || changed.stream()
                            .anyMatch(
                                key ->
                                    key.startsWith("database.")
                                        || key.startsWith(
                                            "sources." + it.settings().stream().source() + ".")))
            .flatMap(it -> it.source().outage().stream())
            .findFirst()
            .or(next.clickHouse()::outage);
    if (outage.isPresent()) {
      throw new ProblemException(outage.get());
    }
  }

  private boolean isReady(NodeComponents source) {
    return catalog(source).isPresent()
        || source.roster().members().stream()
            .anyMatch(
                it ->
                    it.id().equals(source.self())
                        && (it.able()
                            || (sources.size() > 1 && source.source().outage().isPresent())));
  }

  private static Optional<Catalog> catalog(NodeComponents source) {
    return source.feeds().committed().map(CommittedState::catalog);
  }

  private Configuration read() {
    try {
      return reader.get();
    } catch (ConfigurationException e) {
      throw new Refusal(Refusal.Kind.INVALID, String.valueOf(e.getMessage()));
    }
  }

  private static boolean isInForce(NodeComponents source) {
    Catalog catalog = catalog(source).orElse(null);
    if (catalog == null) {
      // A source that has never been reached has nothing to change.
      return source.coordinator().view().leading()
          && !source.coordinator().view().ledger().hasStarted()
          && source.source().outage().isPresent();
    }
    CaptureConfig own = source.settings().capture();
    return catalog.capture().learningFrom(own).equals(own)
        && !catalog.ddlPlan().hasSteps()
        && catalog.backlogs().firstPlans().stream()
            .allMatch(it -> !catalog.backlogs().blocking(it).isEmpty());
  }

  /**
   * For the sources that this node leads, and for new ones if it leads the first. Throws if the
   * settings would halt a table.
   */
  private List<String> preview(Connections next) {
    Map<StreamName, SourceConnections> coming =
        Maps.uniqueIndex(next.sources(), it -> it.settings().stream());
    List<String> lines = new ArrayList<>();
    for (NodeComponents source : sources) {
      StreamName stream = source.settings().stream();
      SourceConnections then = coming.get(stream);
      catalog(source)
          .ifPresent(
              catalog -> {
                if (then == null) {
                  lines.add(
                      stream.sharesTargets()
                          ? stream + " is no longer replicated; its rows stay"
                          : "All targets are rebuilt with _source, and get a snapshot. Drop those that are merged already, or they halt");
                } else if (then.source().outage().isEmpty()) {
                  preview(catalog, then).forEach(line -> lines.add(stream.prefix() + line));
                }
              });
    }
    Set<StreamName> known =
        sources.stream().map(it -> it.settings().stream()).collect(Collectors.toSet());
    Catalog first =
        catalog(sources.get(0))
            .filter(it -> running.settings().stream().sharesTargets())
            .orElse(null);
    for (SourceConnections added :
        Maps.filterKeys(coming, stream -> stream.sharesTargets() && !known.contains(stream))
            .values()) {
      if (first != null) {
        CaptureConfig capture = added.settings().capture().learningFrom(first.capture());
        RulePreview.ofNewSource(first, capture, tables(added, capture)).stream()
            .limit(MOST_SHOWN)
            .forEach(line -> lines.add(added.settings().stream().prefix() + line));
      }
    }
    return lines;
  }

  private static Collection<TableDefinition> tables(SourceConnections of, CaptureConfig capture) {
    return of.source()
        .lookup(of.source().empty())
        .schemaSnapshot(capture::captures)
        .tables()
        .values();
  }

  private static List<String> preview(Catalog catalog, SourceConnections next) {
    CaptureConfig capture = next.settings().capture().learningFrom(catalog.capture());
    if (capture.equals(catalog.capture())) {
      return List.of();
    }
    RulePreview preview =
        RulePreview.of(
            catalog,
            capture,
            tables(next, capture),
            new TargetInspector(
                next.settings().stream(), next.clickHouse().targetServers, PreviousWriter.NONE));
    if (!preview.refusals().isEmpty()) {
      throw new Refusal(Refusal.Kind.INVALID, preview.refusals().get(0).toString());
    }
    return preview.changes().stream().limit(MOST_SHOWN).toList();
  }
}
