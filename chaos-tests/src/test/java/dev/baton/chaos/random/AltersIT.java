package dev.baton.chaos.random;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import dev.baton.chaos.Servers;
import dev.baton.chaos.check.Checker;
import dev.baton.chaos.check.Comparison;
import dev.baton.chaos.cluster.Cluster;
import dev.baton.chaos.proxy.Request;
import dev.baton.chaos.proxy.Trap;
import dev.baton.chaos.stack.Stack;
import dev.baton.v1.PauseRequest;
import dev.baton.v1.Problem;
import dev.baton.v1.ResumeRequest;
import dev.baton.v1.Status;
import dev.baton.v1.Table;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Random ALTERs among random writes. The tables are compared after each round, since a copy that a
 * later ALTER causes would hide what an earlier one got wrong.
 */
@ExtendWith(Servers.class)
@Tag("long")
class AltersIT {
  private static final int ALTERS = Integer.getInteger("alters", 40);
  private static final int TABLES = 8;
  private static final int MAX_TRIES = 200;

  /** A random key may come to hold a zero date, and CONVERT TO makes some labels unreadable. */
  private static final String RIGHTFUL_HALT =
      "(?s).*column .* (is part of the key|has labels that can't be read).*";

  /** Each table's statements so far. */
  private final Map<String, List<String>> tables = new TreeMap<>();

  private final List<String> faults = new ArrayList<>();
  private int created;

  static LongStream seeds() {
    return Seeds.chosen();
  }

  @ParameterizedTest(name = "seed {0}")
  @MethodSource("seeds")
  void targetsFollow(long seed, Stack stack) throws SQLException {
    assumeFalse(
        stack.mysql().value("SELECT VERSION()").startsWith("9.6."),
        "MySQL 9.6 itself crashes under these ALTERs");
    String name = "alters_" + seed;
    // With names and labels in each table map, a wrong definition is noticed at its first row.
    stack.mysql().execute("SET GLOBAL binlog_row_metadata = FULL");
    try (Connection connection = stack.mysql().connect();
        Cluster cluster = new Cluster(stack, name, 1).set("buffer.flush.time.ms", "20")) {
      Workbench bench = Workbench.in(name, connection, new Dice(seed));
      cluster.start();
      for (int done = 0; done < ALTERS; done += TABLES) {
        while (tables.size() < TABLES) {
          create(bench, "t" + ++created);
        }
        cluster.awaitCaughtUp();
        int round = done / TABLES % 3;
        if (round == 0) {
          alterAll(bench, 1);
        } else if (round == 1) {
          alterInRuns(cluster, bench);
        } else {
          // No plan gets past its first query, so each is made against what the earlier ones will
          // leave.
          try (Trap unused =
              cluster.links().traps().fail(Request.containing("system.processes"), 202, "busy")) {
            alterAll(bench, 3);
            String executed = stack.mysql().position();
            cluster.await(
                "the stream",
                now -> stack.mysql().isSubset(executed, now.getPosition().getGtids()));
          }
        }
        compare(cluster, bench);
      }
      assertThat(faults).isEmpty();
    } finally {
      stack.heal();
      stack.mysql().execute("SET GLOBAL binlog_row_metadata = MINIMAL");
      stack.dropDatabase(name);
    }
  }

  private void alterAll(Workbench bench, int atLeast) throws SQLException {
    for (String table : tables.keySet()) {
      for (int done = 0; done < atLeast || bench.dice().oneIn(4); done++) {
        alter(bench, table);
        write(bench, table);
      }
    }
  }

  /** With no rows between them, Baton follows several as one. */
  private void alterInRuns(Cluster cluster, Workbench bench) throws SQLException {
    cluster.leader().call(api -> api.pause(PauseRequest.getDefaultInstance()));
    for (int i = 0; i < 4; i++) {
      for (String table : tables.keySet()) {
        alter(bench, table);
      }
    }
    for (String table : tables.keySet()) {
      write(bench, table);
    }
    cluster.leader().call(api -> api.resume(ResumeRequest.getDefaultInstance()));
  }

  private void create(Workbench bench, String table) throws SQLException {
    tables.put(table, new ArrayList<>());
    RandomDdl ddl = new RandomDdl(bench.dice());
    for (int tries = 1; !attempt(bench, table, ddl.create(table)); tries++) {
      assertThat(tries).isLessThan(MAX_TRIES);
    }
    bench.insert(table, 6);
  }

  private void alter(Workbench bench, String table) throws SQLException {
    RandomDdl ddl = new RandomDdl(bench.dice());
    List<Field> fields = Field.of(bench.connection(), table);
    List<String> indexes = bench.indexes(table);
    for (int tries = 1; !attempt(bench, table, ddl.alter(table, fields, indexes)); tries++) {
      assertThat(tries).isLessThan(MAX_TRIES);
    }
  }

  private static void write(Workbench bench, String table) throws SQLException {
    bench.insert(table, 2);
    bench.change(table, 1);
  }

  /** A session that claims to speak latin1 gives other names and labels with the same bytes. */
  private boolean attempt(Workbench bench, String table, String statement) throws SQLException {
    String session =
        new RandomDdl(bench.dice()).session() + bench.dice().maybe(6, ", NAMES latin1");
    bench.run(session);
    boolean taken = bench.attempt(statement);
    bench.run(Workbench.LENIENT + ", NAMES utf8mb4");
    if (taken) {
      tables.computeIfAbsent(table, it -> new ArrayList<>()).add(session + "; " + statement);
    }
    return taken;
  }

  /** A table that halted or went wrong makes way for a new one. */
  private void compare(Cluster cluster, Workbench bench) throws SQLException {
    Status status = cluster.awaitCaughtUp();
    for (String table : List.copyOf(tables.keySet())) {
      Optional<String> trouble = trouble(cluster, status, table);
      if (trouble.isPresent()) {
        String story = String.join(";\n", Objects.requireNonNull(tables.remove(table)));
        // CONVERT TO keeps a label's bytes, which information_schema then shows as another label.
        boolean spoilt = story.contains("CONVERT TO") && trouble.get().endsWith("has other labels");
        if (!spoilt && !trouble.get().matches(RIGHTFUL_HALT)) {
          faults.add("\n" + trouble.get() + "\nafter\n" + story + "\n");
        }
        bench.run("DROP TABLE " + table);
      }
    }
  }

  private static Optional<String> trouble(Cluster cluster, Status status, String table) {
    String name = cluster.name() + "." + table;
    Optional<String> mended =
        cluster
            .leader()
            .log()
            .text()
            .lines()
            .filter(line -> line.contains("Reloading the definition of " + name + " "))
            .findFirst();
    if (mended.isPresent()) {
      return mended;
    }
    if (status.getTablesList().stream()
        .anyMatch(it -> it.getName().equals(name) && it.getState() == Table.State.HALTED)) {
      return Optional.of(
          status.getProblemsList().stream()
              .filter(it -> it.getTable().equals(name) && !it.getCode().equals("VALUE_ADJUSTED"))
              .map(Problem::getMessage)
              .collect(Collectors.joining(" ")));
    }
    return Optional.of(Checker.of(cluster.stack()).compare(cluster.name(), table))
        .filter(comparison -> !comparison.isEqual())
        .map(Comparison::toString);
  }
}
