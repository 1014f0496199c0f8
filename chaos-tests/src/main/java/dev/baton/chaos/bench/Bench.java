package dev.baton.chaos.bench;

import static dev.baton.chaos.terminal.Screen.count;
import static dev.baton.chaos.terminal.Screen.seconds;

import dev.baton.chaos.stack.Layout;
import dev.baton.chaos.stack.NativeStack;
import dev.baton.chaos.stack.SourceKind;
import dev.baton.chaos.stack.Stack;
import dev.baton.chaos.terminal.Screen;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Function;

/**
 * One run of the benchmark. Each load has a database and a cluster of its own, and its targets are
 * compared with MySQL before its figures count.
 *
 * @param changes the size of the main backlog, from which the others' sizes follow
 */
record Bench(
    Screen screen, NativeStack stack, long changes, int rounds, Set<Part> parts, Scores scores) {
  static final int MANY_TABLES = 200;

  /** Each adds a column, and InnoDB takes 1,017. */
  private static final int MOST_ALTERS = 1000;

  void run() {
    Rounds main = mainBacklog();
    if (has(Part.REPLICAS)) {
      replicas();
    }
    if (has(Part.TRANSACTIONS)) {
      transactions();
    }
    if (has(Part.LATENCY)) {
      latency();
    }
    if (has(Part.TABLES)) {
      screen.step("The same changes over %d tables".formatted(MANY_TABLES));
      Rounds spread =
          note(
              "Baton, 200 tables",
              race(Load.mixed("bench_tables", changes, MANY_TABLES), false, false).own());
      scores.atLeast("200 tables: share of the rate", spread.rate().over(main.rate()), 0.8);
    }
    if (has(Part.WIDE)) {
      rowsOf("wide rows", Load.wide("bench_wide", part(4)));
    }
    if (has(Part.JSON)) {
      rowsOf("JSON rows", Load.json("bench_json", part(4)));
    }
    if (has(Part.MARIADB)) {
      mariaDb();
    }
    if (has(Part.RULES)) {
      rules();
    }
    if (has(Part.LAYOUT)) {
      new ShopLayout(this).run();
    }
    if (has(Part.ALTERS)) {
      alters();
    }
    if (has(Part.HEAP)) {
      smallHeap();
    }
    if (has(Part.TENFOLD)) {
      tenfold();
    }
  }

  boolean has(Part part) {
    return parts.contains(part);
  }

  /** Prints a contender's figures, and keeps its rate for the chart. */
  Rounds note(String name, Rounds measured) {
    screen.line(name + ": " + measured);
    scores.bar(name, measured.rate());
    return measured;
  }

  /** Gives paused nodes that have the load's targets, and removes all afterwards. */
  <T> T on(Load load, Function<BatonNodes, T> work) {
    try (BatonNodes baton = new BatonNodes(stack, load.database())) {
      load.create(stack.mysql());
      return work.apply(baton);
    } finally {
      stack.dropDatabase(load.database());
    }
  }

  private Rounds mainBacklog() {
    screen.step(count(changes) + " changes to one table: 70% inserts, 25% updates, 5% deletes");
    Load load = Load.mixed("bench", changes, 1);
    return on(load, baton -> new MainBacklog(this, baton, load).run());
  }

  private void replicas() {
    if (!NativeStack.hasReplicas()) {
      screen.aside(Stack.WITHOUT_REPLICAS);
      return;
    }
    screen.step("The same on three replicas, with a quorum");
    try (NativeStack three = BenchStack.start(screen, Layout.URLS)) {
      with(three).againstFloor("three replicas", Load.mixed("bench_replicas", changes, 1), 1.3);
    }
  }

  private void rules() {
    screen.step("The same changes with and without a filter, a hash and history");
    Load ruled = Load.mixed("bench_rules", changes, 1);
    Spread share =
        on(
            ruled,
            baton -> {
              baton
                  .cluster()
                  .set("tables.t.match", "bench_rules.t0")
                  .set("tables.t.where", "k < 900000 AND c NOT LIKE '00%'")
                  .set("tables.t.hash", "pad")
                  .set("hash.salt", "pepper")
                  .set("tables.t.history", "true");
              Spread found =
                  shareOfPlain("without rules", "with rules", new Race(this, baton, ruled));
              baton.requireVerified();
              return found;
            });
    scores.report("filter, hash and history: share of the rate", share.show(2));
  }

  /** Both sources are new, and neither offers TLS. */
  private void mariaDb() {
    screen.step("The same changes from MySQL and from MariaDB");
    try (NativeStack one = NativeStack.start(screen::aside, 1, Layout.ONE_SERVER);
        NativeStack other = NativeStack.start(screen::aside, 1, Layout.ONE_SERVER)) {
      other.use(SourceKind.MARIADB);
      Bench beside = with(other);
      Load load = Load.mixed("bench_mariadb", changes, 1);
      Spread share =
          beside.on(
              load,
              baton -> {
                Spread found =
                    with(one)
                        .shareOfPlain("from MySQL", "from MariaDB", new Race(beside, baton, load));
                baton.requireRight();
                return found;
              });
      scores.atLeast("MariaDB: share of the rate", share, 0.8);
    }
  }

  /**
   * Another contender's rate, over that of a plain table here. They take turns, so that the
   * machine's drift falls on both.
   */
  private Spread shareOfPlain(String plainName, String otherName, Race other) {
    Load load = Load.mixed("bench_plain", changes, 1);
    List<Timing> plainTimes = new ArrayList<>();
    List<Timing> otherTimes = new ArrayList<>();
    Rounds plain =
        on(
            load,
            baton -> {
              Race race = new Race(this, baton, load).warmedUp();
              other.warmedUp();
              for (int round = 0; round < rounds; round++) {
                plainTimes.add(race.round());
                otherTimes.add(other.round());
              }
              baton.requireRight();
              return note("Baton, " + plainName, new Rounds(plainTimes));
            });
    return note("Baton, " + otherName, new Rounds(otherTimes)).rate().over(plain.rate());
  }

  private Bench with(NativeStack other) {
    return new Bench(screen, other, changes, rounds, parts, scores);
  }

  private void transactions() {
    Load load = Load.oneRow("bench_transactions", part(10));
    screen.step(count(load.changes()) + " transactions of one row");
    Race.Result result = race(load, false, true);
    Rounds own = note("Baton, one-row transactions", result.own());
    Rounds baseline = note("Debezium, one-row transactions", result.baseline().orElseThrow());
    scores.atLeast("one-row transactions: rate, in baselines", own.rate().over(baseline.rate()), 5);
  }

  private void latency() {
    Load load = Load.oneRow("bench_latency", part(200));
    screen.step(count(Latency.PER_SECOND) + " transactions a second, from commit until visible");
    List<Spread> delays =
        on(
            load,
            baton -> {
              baton.cluster().set("buffer.flush.time.ms", "1").start();
              Latency latency = new Latency(stack, load.database() + ".t0");
              List<Spread> all = latency.rounds((int) load.changes(), rounds);
              baton.requireRight();
              return all;
            });
    screen.line("median: " + Spread.of(delays, Spread::median).show(0) + " ms");
    scores.atMost("commit to visible: p99 in ms", Spread.of(delays, Spread::p99), 100);
  }

  private void rowsOf(String kind, Load load) {
    screen.step("%s %s of about 1 KB".formatted(count(load.changes()), kind));
    againstFloor(kind, load, 1.5);
  }

  private void againstFloor(String kind, Load load, double limit) {
    Race.Result result = race(load, true, false);
    Rounds own = note("Baton, " + kind, result.own());
    Rounds floor = note("the floor, " + kind, result.floor().orElseThrow());
    scores.atMost(kind + ": time, in floors", own.timeIn(floor), limit);
  }

  private void alters() {
    int count = (int) Math.min(MOST_ALTERS, changes / 2000);
    screen.step(count(count) + " ALTERs in a row");
    Load load = Load.oneRow("bench_alters", 0);
    Alters.Result result =
        on(load, baton -> new Alters(stack, baton, load.database(), count).run());
    screen.line(
        "ClickHouse alone %s, Baton %s"
            .formatted(seconds(result.clickHouse()), seconds(result.baton())));
    scores.atMost(
        "ALTERs: time, as a multiple",
        Spread.of(
            List.of(result),
            it -> (double) it.baton().toNanos() / (double) it.clickHouse().toNanos()),
        2);
  }

  private void smallHeap() {
    long rows = changes * 3 / 2;
    screen.step(
        "A transaction of %s rows and a value of %d MiB, with -Xmx256m and a kill within each"
            .formatted(count(rows), SmallHeap.VALUE_MEBIBYTES));
    try {
      long resident = new SmallHeap(stack, rows).run();
      screen.good("each change arrived once");
      scores.report("256 MiB heap: exact; most MiB resident", count(resident));
    } finally {
      stack.dropDatabase(SmallHeap.DATABASE);
    }
  }

  private void tenfold() {
    Load load = Load.mixed("bench_tenfold", 10 * changes, 1);
    screen.step(count(load.changes()) + " changes to one table");
    on(
        load,
        baton -> {
          new Tenfold(this, baton, load).run();
          return load;
        });
  }

  private Race.Result race(Load load, boolean withFloor, boolean withBaseline) {
    return on(load, baton -> new Race(this, baton, load).run(withFloor, withBaseline));
  }

  /** About a part of the main backlog's size. */
  long part(int divisor) {
    return Math.max(1, changes / divisor / Load.STEP) * Load.STEP;
  }
}
