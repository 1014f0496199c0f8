package dev.baton.chaos.bench;

import com.google.common.base.Stopwatch;
import com.google.common.util.concurrent.Uninterruptibles;
import dev.baton.chaos.check.Checker;
import dev.baton.chaos.cluster.Cluster;
import dev.baton.chaos.cluster.Cluster.NamedSource;
import dev.baton.chaos.cluster.Node;
import dev.baton.chaos.stack.ClickHouse;
import dev.baton.chaos.stack.MySql;
import dev.baton.chaos.stack.NativeStack;
import dev.baton.chaos.terminal.Screen;
import dev.baton.chaos.workload.SteadyWriter;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/**
 * What nodes spend on some sources, each a MySQL server with the same two tables and the same
 * steady writer.
 */
final class SourcesBench {
  static final String DATABASE = "bench_sources";

  /** Each figure is for all nodes together, and per second. */
  record Use(
      double changes,
      double cpuSeconds,
      double keeperRequests,
      double inserts,
      double ledgerWrites) {
    /** Of two readings of the totals. */
    Use since(Use earlier, Duration time) {
      double seconds = time.toMillis() / 1000.0;
      return new Use(
          (changes - earlier.changes) / seconds,
          (cpuSeconds - earlier.cpuSeconds) / seconds,
          (keeperRequests - earlier.keeperRequests) / seconds,
          (inserts - earlier.inserts) / seconds,
          (ledgerWrites - earlier.ledgerWrites) / seconds);
    }
  }

  /**
   * @param catchUp from the writers' end until all is in ClickHouse
   * @param leaders how many sources each node leads
   */
  record Result(
      int sources,
      Use idle,
      Use busy,
      long residentMebibytes,
      long threads,
      Duration catchUp,
      List<Long> leaders) {}

  /** Between a writer's transactions. */
  private static final Duration PAUSE = Duration.ofMillis(200);

  private final Screen screen;
  private final NativeStack stack;
  private final int count;
  private final int size;
  private final Duration length;
  private final List<SteadyWriter> writers = new ArrayList<>();

  /**
   * For {@code count} sources on {@code size} nodes. {@code length} is that of the warm-up, and of
   * each measurement.
   */
  SourcesBench(Screen screen, NativeStack stack, int count, int size, Duration length) {
    this.size = size;
    this.screen = screen;
    this.stack = stack;
    this.count = count;
    this.length = length;
  }

  Result run() {
    try (BatonNodes nodes = new BatonNodes(stack, DATABASE, size)) {
      Cluster cluster = nodes.cluster();
      List<NamedSource> sources =
          IntStream.rangeClosed(1, count).mapToObj(n -> add(cluster, n)).toList();
      cluster.start();
      screen.aside("Warming up");
      writers.forEach(writer -> writer.start(PAUSE));
      Uninterruptibles.sleepUninterruptibly(length);
      screen.aside("Measuring with writers, and then without");
      Use busy = measure(cluster);
      long resident = cluster.nodes().stream().mapToLong(Node::residentMebibytes).sum();
      long threads = cluster.nodes().stream().mapToLong(Node::threads).sum();
      writers.forEach(SteadyWriter::stop);
      Stopwatch clock = Stopwatch.createStarted();
      nodes.awaitCaughtUp();
      Duration catchUp = clock.elapsed();
      Use idle = measure(cluster);
      ClickHouse.awaitAlike(stack.replicas(), DATABASE);
      sources.forEach(it -> Checker.of(stack, it.name(), it.mysql()).requireEqual(DATABASE));
      List<Long> leaders =
          cluster.nodes().stream().map(node -> (long) node.metric("baton_leader")).toList();
      return new Result(count, idle, busy, resident, threads, catchUp, leaders);
    } finally {
      writers.forEach(SteadyWriter::close);
    }
  }

  private NamedSource add(Cluster cluster, int number) {
    String name = "s" + number;
    MySql mysql = stack.addMySql(DATABASE + "-" + name);
    mysql.offerTls();
    writers.add(SteadyWriter.create(mysql, DATABASE, 100, number));
    NamedSource source = cluster.addSource(name, mysql);
    cluster.set("sources." + name + ".database.hostname", mysql.server().address().toString());
    return source;
  }

  private Use measure(Cluster cluster) {
    Use before = totals(cluster);
    Stopwatch clock = Stopwatch.createStarted();
    Uninterruptibles.sleepUninterruptibly(length);
    return totals(cluster).since(before, clock.elapsed());
  }

  private Use totals(Cluster cluster) {
    return new Use(
        (double) writers.stream().mapToLong(SteadyWriter::count).sum(),
        cluster.nodes().stream().mapToDouble(node -> node.cpuTime().toMillis() / 1000.0).sum(),
        (double) stack.keeperRequests(),
        total(cluster, "baton_inserts_seconds_count"),
        total(cluster, "baton_ledger_writes_seconds_count"));
  }

  private static double total(Cluster cluster, String metric) {
    return cluster.nodes().stream().mapToDouble(node -> node.metric(metric)).sum();
  }
}
