package dev.baton.chaos.drill;

import com.google.common.base.Stopwatch;
import com.google.common.collect.Comparators;
import dev.baton.chaos.cluster.Cluster;
import dev.baton.chaos.cluster.Node;
import dev.baton.chaos.process.Failure;
import dev.baton.chaos.proxy.Hold;
import dev.baton.chaos.proxy.Traps;
import dev.baton.chaos.proxy.Wire;
import dev.baton.chaos.stack.MySql;
import dev.baton.chaos.terminal.Screen;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.IntStream;

/** Work that is heavy or slow, and must not be taken for a failure. */
final class Loads {
  private static final int HEAP_MB = 128;
  private static final int WIDE_LABEL = 1000;
  private static final int BACKLOG_ROUNDS = 3;
  private static final int ROWS_PER_TRANSACTION = 5000;
  private static final int WRITERS = 2;
  private static final Duration ROUND = Duration.ofSeconds(20);

  private Loads() {}

  static void slowInsert(Scene scene) {
    Traps traps = scene.leader().links().traps();
    Hold insert = traps.holdRequest(Wire.STREAMED.and(r -> r.target().contains(Bulk.TABLE)));
    scene.rig().bulk().change(0, Bulk.ROWS, 0);
    insert.await();
    scene.fault("an insert of " + Screen.count(insert.await().body().length) + " bytes takes 15 s");
    scene.hold(Duration.ofSeconds(15));
    scene.repair("it completes");
    insert.release();
  }

  static void smallHeap(Cluster cluster) {
    cluster.env("BATON_OPTS", "-Xmx" + HEAP_MB + "m");
  }

  /** A node exits when its heap is full, which fails the drill. The rest shows as resident. */
  static void outage(Scene scene) {
    Node leader = scene.leader();
    long before = leader.residentMebibytes();
    ClickHouseFaults.refuseAll(scene);
    Stopwatch down = Stopwatch.createStarted();
    for (int i = 0; i < BACKLOG_ROUNDS; i++) {
      sweep(scene.rig().bulk(), 0, Bulk.ROWS, WIDE_LABEL);
    }
    scene.hold(scene.site().length(3).minus(down.elapsed()));
    ClickHouseFaults.awaitWaiting(scene);
    long backlog = ((long) BACKLOG_ROUNDS * Bulk.ROWS * WIDE_LABEL) >> 20;
    long grown = leader.residentMebibytes() - before;
    scene.check(
        grown < backlog / 2,
        "under a backlog of %d MiB, the leader with its heap of %d MiB grew by %d MiB"
            .formatted(backlog, HEAP_MB, grown));
    scene.repair("the replicas are back, after " + down.elapsed().toSeconds() + " s");
  }

  static void fullLoad(Scene scene) {
    Bulk bulk = scene.rig().bulk();
    Duration length = scene.site().length(10);
    long before = bulk.seen();
    scene.fault(WRITERS + " more writers change rows as fast as MySQL takes them");
    Stopwatch clock = Stopwatch.createStarted();
    ExecutorService threads = Executors.newFixedThreadPool(WRITERS);
    try {
      CompletableFuture<?> writers =
          CompletableFuture.allOf(
              IntStream.range(0, WRITERS)
                  .mapToObj(i -> CompletableFuture.runAsync(() -> flood(bulk, i, length), threads))
                  .toArray(CompletableFuture<?>[]::new));
      while (!writers.isDone()) {
        scene.hold(Comparators.min(ROUND, length.minus(clock.elapsed())));
        purgeReplicatedBinlogs(scene);
      }
      writers.join();
    } catch (CompletionException e) {
      throw new Failure("A writer has stopped", e);
    } finally {
      threads.shutdownNow();
    }
    scene.repair("they stop");
    scene.awaitFlow();
    long rate = (bulk.seen() - before) * 1000 / clock.elapsed().toMillis();
    scene.requireFired(rate > 0, "rows of the writers in ClickHouse");
    scene.check(true, "the load was " + Screen.count(rate) + " changes a second");
  }

  private static void flood(Bulk bulk, int writer, Duration length) {
    int share = Bulk.ROWS / WRITERS;
    Stopwatch clock = Stopwatch.createStarted();
    while (clock.elapsed().compareTo(length) < 0 && !Thread.currentThread().isInterrupted()) {
      sweep(bulk, writer * share, share, 0);
    }
  }

  private static void sweep(Bulk bulk, int first, int rows, int labelLength) {
    for (int done = 0; done < rows; done += ROWS_PER_TRANSACTION) {
      bulk.change(first + done, ROWS_PER_TRANSACTION, labelLength);
    }
  }

  /** Keeps minutes of full load from filling the disk. */
  private static void purgeReplicatedBinlogs(Scene scene) {
    MySql mysql = scene.stack().mysql();
    String current = mysql.rotateBinlog();
    scene.awaitFlow();
    mysql.execute("PURGE BINARY LOGS TO '" + current + "'");
  }
}
