package dev.baton.coordinator.simulation;

import dev.baton.coordinator.commit.Limits;
import dev.baton.coordinator.commit.Verdict;
import dev.baton.coordinator.io.Outcome;
import dev.baton.coordinator.io.Replica;
import dev.baton.coordinator.problem.Code;
import dev.baton.coordinator.problem.Problem;
import dev.baton.coordinator.table.TableId;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;

/**
 * The tables that all replicas share: the fence, deduplication within a short window, and quorums
 * that fail.
 */
final class FakeTarget {
  /** What a table does with each insert until it recovers. */
  enum Trouble {
    REFUSES,
    STALLS
  }

  /**
   * @param fenced asked when the request arrives
   * @param uploaded whether the sender finishes the request, or cancels it
   */
  record Insert(
      Host sender,
      Rows rows,
      String token,
      BooleanSupplier fenced,
      CompletableFuture<Boolean> uploaded) {
    Insert(Host sender, Rows rows, String token, BooleanSupplier fenced) {
      this(sender, rows, token, fenced, CompletableFuture.completedFuture(true));
    }

    void onceUploaded(Runnable action) {
      var unused =
          uploaded.thenAccept(
              whole -> {
                if (whole) {
                  action.run();
                }
              });
    }
  }

  /**
   * How many blocks may pass an insert that stalls after its fence. The protocol promises nothing
   * about one that stalls for a whole window.
   */
  private static final int LONGEST_STALL = 2;

  private final Map<TableId, List<String>> tokens = new HashMap<>();
  private final Map<TableId, Trouble> troubles = new HashMap<>();

  /** By table, the inserts that have passed the fence and wait for it to recover. */
  private final Map<TableId, List<Runnable>> held = new HashMap<>();

  /** Of an attempt whose replica has died, with the repeats that wait for it. */
  private record OpenQuorum(int opener, List<Consumer<Verdict>> repeats) {}

  private final Map<String, OpenQuorum> openQuorums = new HashMap<>();

  /** The tokens whose next insert is acknowledged without being stored. */
  private final Set<String> falselyKnown = new HashSet<>();

  /** By token, the number of the one attempt whose quorum may fail. */
  private final Map<String, Integer> latest = new HashMap<>();

  private final World world;
  private final Network network;
  private final Checker checker;
  private final Sabotage sabotage;
  private final int window;
  private int attempts;

  FakeTarget(World world, Network network, Checker checker, Limits limits, Sabotage sabotage) {
    this.world = world;
    this.network = network;
    this.checker = checker;
    this.sabotage = sabotage;
    // Room for the pending blocks, for stalled ones of an abandoned batch, and for the stall.
    window = limits.batches() + 2 * LONGEST_STALL + 1;
    Source.TABLES.forEach(table -> tokens.put(table, new ArrayList<>()));
  }

  void breakTable(TableId table, Trouble trouble) {
    world.log(() -> table + " " + trouble);
    troubles.put(table, trouble);
  }

  void recover(TableId table) {
    world.log(() -> table + " recovers");
    troubles.remove(table);
    held.getOrDefault(table, List.of())
        .forEach(insert -> world.after(world.between(0, 300), insert));
    held.remove(table);
  }

  void send(Replica via, Insert insert, Consumer<Outcome<Verdict>> answer) {
    world.log(() -> insert.sender() + " sends " + insert.rows() + " as " + insert.token());
    checker.usedToken(insert.rows(), insert.token());
    int number = ++attempts;
    latest.put(insert.token(), number);
    network.send(via, insert.rows(), reply -> insert(insert, number, reply), answer);
  }

  private void insert(Insert insert, int number, Consumer<Verdict> reply) {
    Rows rows = insert.rows();
    Trouble trouble = troubles.get(rows.table());
    if (insert.fenced().getAsBoolean()) {
      world.note(Event.FENCED, rows);
      reply.accept(new Verdict.Fenced());
    } else if (world.suffers(Event.FENCED_WRONGLY, 0.01, rows)) {
      reply.accept(new Verdict.Fenced());
    } else if (trouble == Trouble.REFUSES) {
      world.note(Event.REFUSED, rows);
      reply.accept(new Verdict.Refused(new Problem(Code.TARGET_REJECTS, rows.table(), "no", "")));
    } else {
      checker.admitted(insert.sender(), rows);
      List<String> seen = tokens.get(rows.table());
      int before = seen.size();
      Runnable finish =
          () -> {
            if (seen.size() - before <= LONGEST_STALL) {
              commit(rows, insert.token(), number, seen, reply);
            }
          };
      if (trouble == Trouble.STALLS) {
        world.note(Event.TABLE_STALLED, rows);
        held.computeIfAbsent(rows.table(), table -> new ArrayList<>())
            .add(() -> insert.onceUploaded(finish));
      } else {
        int stall = world.suffers(Event.INSERT_STALLED, 0.02, rows) ? world.between(20, 2000) : 0;
        insert.onceUploaded(() -> world.after(stall, finish));
      }
    }
  }

  /**
   * A quorum fails only for a block's latest attempt, and only if that was sent after the last
   * false acknowledgement. The protocol promises nothing about an attempt that lands between two
   * acknowledgements, and then also dies with its replica.
   */
  private void commit(
      Rows rows, String token, int number, List<String> seen, Consumer<Verdict> reply) {
    OpenQuorum waiting = openQuorums.get(token);
    if (waiting != null) {
      // A request that the network has doubled does not hear of its own failure.
      if (number != waiting.opener()) {
        waiting.repeats().add(reply);
      }
    } else if (!seen.contains(token)
        && number == latest.getOrDefault(token, 0)
        && world.suffers(Event.QUORUM_FAILED, 0.03, rows)) {
      openQuorums.put(token, new OpenQuorum(number, new ArrayList<>()));
      world.after(world.between(200, 2500), () -> failQuorum(token));
    } else {
      if (!falselyKnown.remove(token)) {
        store(rows, token, seen);
      }
      reply.accept(new Verdict.Acknowledged(true));
    }
  }

  /** As ClickHouse does: the part and its token go, and all that waited for it succeed. */
  private void failQuorum(String token) {
    for (Consumer<Verdict> reply : openQuorums.remove(token).repeats()) {
      world.note(Event.FALSELY_ACKNOWLEDGED, token);
      latest.remove(token);
      reply.accept(new Verdict.Acknowledged(true));
      if (sabotage == Sabotage.NO_CONFIRMATION) {
        falselyKnown.add(token);
      }
    }
  }

  private void store(Rows rows, String token, List<String> seen) {
    if (sabotage != Sabotage.NO_TOKEN
        && seen.subList(Math.max(0, seen.size() - window), seen.size()).contains(token)) {
      world.note(Event.DEDUPLICATED, rows);
    } else if (sabotage != Sabotage.FALSE_ACKNOWLEDGEMENT || world.between(0, 99) > 0) {
      seen.add(token);
      world.log(() -> "inserted " + rows);
      checker.inserted(rows);
    }
  }
}
