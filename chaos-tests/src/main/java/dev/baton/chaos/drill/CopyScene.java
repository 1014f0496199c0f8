package dev.baton.chaos.drill;

import dev.baton.chaos.check.Checker;
import dev.baton.chaos.check.Comparison;
import dev.baton.chaos.cluster.Cluster;
import dev.baton.chaos.process.Failure;
import dev.baton.chaos.stack.Stack;
import dev.baton.chaos.terminal.Screen;
import dev.baton.chaos.workload.CountingViews;
import dev.baton.chaos.workload.Generated;
import dev.baton.chaos.workload.SourceLoad;
import dev.baton.chaos.workload.SteadyWriter;
import dev.baton.chaos.workload.Tally;
import dev.baton.v1.ClusterGrpc;
import dev.baton.v1.ResyncRequest;
import dev.baton.v1.WaitRequest;
import io.grpc.StatusRuntimeException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A cluster that copies generated tables, beside the steady writer's. */
final class CopyScene implements AutoCloseable {
  private static final int WRITER_ROWS = 2000;

  final Stack stack;
  final Cluster cluster;

  private final Screen screen;
  private final SteadyWriter writer;
  private final List<Check> checks = new ArrayList<>();
  private final SourceLoad atFirst;
  private @Nullable CountingViews views;

  CopyScene(Site site, String name, int nodes) {
    site.close();
    screen = site.screen();
    stack = site.stack();
    atFirst = SourceLoad.of(stack.mysql());
    writer = SteadyWriter.create(stack.mysql(), name, WRITER_ROWS, site.seed());
    cluster = new Cluster(stack, name, nodes).atFullSpeed();
  }

  void create(Generated kind, long rows, List<String> tables) {
    screen.aside("Writing %s rows".formatted(Screen.count(rows * tables.size())));
    kind.create(stack.mysql(), cluster.name(), rows, tables);
  }

  /** Starts the nodes and the writer, with the generated tables' targets still empty. */
  void startWithoutCopy() {
    String own = cluster.name() + "\\.(" + String.join("|", SteadyWriter.TABLES) + ")";
    cluster.set("snapshot.include.collection.list", own).start();
    startWriter();
  }

  void startWriter() {
    views = CountingViews.attach(stack, writer);
    writer.start().awaitMore(100);
  }

  /** Has the writer's tables copied too, under its deletes and changes of keys. */
  void resyncAll() {
    call(cluster, api -> api.resync(ResyncRequest.newBuilder().setAll(true).build()));
  }

  void awaitCopied() {
    awaitCopied(cluster);
  }

  /** Waits as long as it takes, and without asking for the status of every table. */
  static void awaitCopied(Cluster cluster) {
    call(cluster, api -> api.wait(WaitRequest.getDefaultInstance()));
  }

  void check(boolean held, String text) {
    checks.add(new Check(held, text));
  }

  void requireEqual(List<String> tables) {
    screen.live("comparing with MySQL");
    List<Comparison> all =
        tables.stream().map(table -> Checker.of(stack).compare(cluster.name(), table)).toList();
    Checker.requireEqual(all);
    long rows = all.stream().mapToLong(Comparison::rows).sum();
    check(true, Screen.count(rows) + " rows equal MySQL's in every value");
  }

  /** Compares the first of tables that MySQL holds equal, and then the others with it. */
  void requireAlike(List<String> tables) {
    requireEqual(tables.subList(0, 1));
    if (tables.size() == 1) {
      return;
    }
    List<List<String>> kinds =
        stack
            .clickhouse()
            .rows(
                """
                SELECT count() FROM (
                  SELECT _table, count() AS rows, sum(cityHash64(* EXCEPT (_version, is_deleted))) AS hash
                  FROM merge('%s', '^t[0-9]+$') FINAL GROUP BY _table)
                GROUP BY rows, hash
                """
                    .formatted(cluster.name()));
    check(
        kinds.equals(List.of(List.of(Integer.toString(tables.size())))),
        "all %s tables hold those rows".formatted(Screen.count(tables.size())));
  }

  /** Stops the writer, and audits what it wrote meanwhile. */
  Result finish(Drill drill) {
    writer.stop();
    awaitCopied();
    CountingViews counted = Objects.requireNonNull(views);
    Tally tally = counted.tally();
    requireEqual(SteadyWriter.TABLES);
    check(
        SourceLoad.of(stack.mysql()).minus(atFirst).locks() == 0,
        "MySQL counted no lock statement");
    return new Result(
        drill,
        Optional.of(counted.longestGap()),
        Optional.of(new Rows(tally.committed(), tally.lost(), tally.duplicated())),
        List.copyOf(checks),
        Optional.empty());
  }

  @Override
  public void close() {
    try (cluster) {
      writer.close();
    }
  }

  private static void call(
      Cluster cluster, Function<ClusterGrpc.ClusterBlockingStub, Object> call) {
    try {
      cluster.leader().call(Duration.ofMinutes(30), call);
    } catch (StatusRuntimeException e) {
      throw new Failure("The leader failed a call: " + e.getMessage(), e);
    }
  }
}
