package dev.baton.chaos.bench;

import dev.baton.chaos.cluster.Node;
import dev.baton.chaos.terminal.Screen;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Drains one backlog under one changed setting after another. */
record Tuning(Bench bench) {
  private static final String ROW = "%-36s  %-18s  %8s  %9s  %8s";

  private static final List<String> ONE_TABLE =
      List.of(
          "buffer.max.records=10000",
          "buffer.max.bytes=4194304",
          "buffer.flush.time.ms=10",
          "max.in.flight.batches=1",
          "max.batch.size=1",
          "max.queue.size=16",
          "max.queue.size.in.bytes=65536",
          "sink.connector.max.queue.size=10000",
          "compression.type=none",
          "compression.type=zstd",
          "compression.type=gzip",
          "socket.receive.buffer.bytes=16384",
          "socket.send.buffer.bytes=16384",
          "-Xmx256m");

  private static final List<String> MANY_TABLES =
      List.of("thread.pool.size=1", "thread.pool.size=16", "-Xmx256m");

  void all() {
    compare(1, ONE_TABLE);
    compare(200, MANY_TABLES);
  }

  void compare(int tables, List<String> changes) {
    Screen screen = bench.screen();
    Load load = Load.mixed("bench_tuning_" + tables, bench.changes(), tables);
    screen.step("%s changes over %d table(s)".formatted(Screen.count(load.changes()), tables));
    bench.on(
        load,
        baton -> {
          Backlog backlog = baton.pausedBefore(load, screen);
          screen.aside(ROW.formatted("", "share of the rate", "CPU-s/M", "inserts", "MiB"));
          Rounds defaults = baton.drain(backlog, bench.rounds());
          print(
              "defaults: " + Screen.count(Math.round(defaults.rate().median())) + " a second",
              defaults,
              defaults,
              baton);
          for (String change : changes) {
            int sign = change.indexOf('=');
            if (change.startsWith("-") || sign < 0) {
              baton.restartWith(Map.of(), change);
            } else {
              baton.restartWith(Map.of(change.substring(0, sign), change.substring(sign + 1)), "");
            }
            print(change, baton.drain(backlog, bench.rounds()), defaults, baton);
          }
          baton.requireRight();
          return defaults;
        });
  }

  private void print(String name, Rounds measured, Rounds defaults, BatonNodes baton) {
    Node leader = baton.cluster().leader();
    bench
        .screen()
        .line(
            ROW.formatted(
                name,
                measured.rate().over(defaults.rate()).show(2),
                String.format(Locale.ROOT, "%.1f", measured.cost().median()),
                Screen.count(
                    (long) leader.metric("baton_inserts_seconds_count") / (bench.rounds() + 1)),
                Screen.count(leader.peakResidentMebibytes())));
  }
}
