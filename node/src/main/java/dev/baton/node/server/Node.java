package dev.baton.node.server;

import dev.baton.coordinator.problem.Problem;
import dev.baton.node.altinity.ImportWarning;
import dev.baton.node.api.ApiServer;
import dev.baton.node.config.Settings;
import dev.baton.node.monitor.Meters;
import dev.baton.node.monitor.Metrics;
import dev.baton.node.util.Heap;
import dev.baton.node.util.LogScope;
import dev.baton.node.util.Threads;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One node, under one configuration: a part for each source, and the API that they share. */
final class Node {
  private static final Logger LOG = LoggerFactory.getLogger(Node.class);

  private final List<SourceNode> sources = new ArrayList<>();
  private final List<Runnable> closers = new ArrayList<>();

  private Node() {}

  /** Joins the cluster. {@code fatal} is told why the process must exit. */
  static Node start(Connections connections, Reloads reloads, Consumer<Problem> fatal) {
    Node node = new Node();
    try {
      node.join(connections, reloads, fatal);
    } catch (RuntimeException e) {
      node.leave();
      throw e;
    }
    return node;
  }

  /** Hands over what it leads, and leaves. {@code why} goes on from the node's id. */
  void stop(String why) {
    sources.stream().map(it -> it.stepDown(why)).toList().forEach(CompletableFuture::join);
    leave();
  }

  private void leave() {
    sources.forEach(SourceNode::leave);
    closers.forEach(Runnable::run);
  }

  private void join(Connections connections, Reloads reloads, Consumer<Problem> fatal) {
    Settings settings = connections.sources().get(0).settings();
    Meters meters = connections.meters();
    Heap.setForThisProcess(settings.buffer().heap());
    for (SourceConnections source : connections.sources()) {
      ImportWarning.warn(source.settings(), () -> source.clickHouse().ledger.fetch());
      LogScope.run(
          source.settings().stream().source(),
          () -> sources.add(new SourceNode(source, meters, reloads, fatal)));
    }
    List<NodeComponents> components = sources.stream().map(SourceNode::components).toList();
    reloads.serve(components);
    closers.add(meters.showInJmx());
    closers.add(Metrics.registerProcess(meters.all()));
    ApiServer api =
        ApiServer.start(
            settings.node(),
            sources.stream().map(SourceNode::served).toList(),
            meters.prometheus());
    closers.add(api::close);
    LOG.info(
        "Node {} of {} listens on {} (gRPC) and port {} (HTTP)",
        settings.node().id(),
        settings.stream().cluster(),
        settings.node().advertised(),
        api.httpPort());
    if (!connections.clickHouse().fenced()) {
      LOG.info(
          "The ledger is on other servers than the targets, so inserts are guarded by deduplication alone");
    }
    if (settings.stream().sharesTargets()) {
      TurnWatch turns = new TurnWatch(connections.clickHouse().turns, components);
      closers.add(Threads.repeat("turns", turns::pause, turns::round)::interrupt);
      closers.add(
          Threads.repeat("spread", () -> Spreading.TICK, new Spreading(components)::round)
              ::interrupt);
    }
    sources.forEach(
        source -> LogScope.run(source.components().settings().stream().source(), source::start));
  }
}
