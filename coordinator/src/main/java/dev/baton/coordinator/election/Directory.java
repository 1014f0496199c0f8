package dev.baton.coordinator.election;

import static java.util.Comparator.comparing;

import dev.baton.coordinator.problem.ProblemException;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** Finds a cluster's nodes for a client command. Changes nothing in Keeper. */
public final class Directory {
  /** The client gives each server an equal share of this to answer in. */
  private static final Duration SESSION = Duration.ofSeconds(4);

  private static final Duration LOADING = Duration.ofSeconds(20);

  /** With TLS the client first loads Netty, which takes seconds on a busy machine. */
  private static final Duration TLS_START = Duration.ofSeconds(15);

  private Directory() {}

  /**
   * The members, the seated one first. One that was killed is listed until its session ends.
   *
   * @throws ProblemException {@code KEEPER_UNREACHABLE}, if Keeper can't be read in time; {@code
   *     TLS_REFUSED} or {@code ACCESS_DENIED}, if it won't be
   */
  public static List<Member> members(Ensemble ensemble, String cluster, Duration patience) {
    Duration timeout = ensemble.shakesHands() ? patience.plus(TLS_START) : patience;
    String connect = ensemble.connect();
    CompletableFuture<List<Member>> answer = new CompletableFuture<>();
    CompletableFuture<Boolean> started = new CompletableFuture<>();
    // On another thread, since both a read and the close can outlast the time-out.
    Thread thread =
        new Thread(() -> look(ensemble, cluster, timeout, started, answer), "baton-directory");
    thread.setDaemon(true);
    thread.start();
    try {
      // Loading the client's classes takes seconds on a busy machine, and is not Keeper's delay.
      CompletableFuture.anyOf(started, answer).get(LOADING.toNanos(), TimeUnit.NANOSECONDS);
      return answer.get(timeout.toNanos(), TimeUnit.NANOSECONDS);
    } catch (ExecutionException e) {
      throw new ProblemException(
          e.getCause() instanceof IOException failure
              ? Keeper.problem(connect, failure)
              : Keeper.unreachable(connect, String.valueOf(e.getCause())),
          e);
    } catch (TimeoutException e) {
      thread.interrupt();
      String why = "no answer in " + timeout.toMillis() + " ms";
      throw new ProblemException(Keeper.unreachable(connect, why), e);
    } catch (InterruptedException e) {
      thread.interrupt();
      Thread.currentThread().interrupt();
      throw new ProblemException(Keeper.unreachable(connect, "the wait was interrupted"), e);
    }
  }

  private static void look(
      Ensemble ensemble,
      String cluster,
      Duration timeout,
      CompletableFuture<Boolean> started,
      CompletableFuture<List<Member>> answer) {
    Semaphore changed = new Semaphore(0);
    try (Keeper keeper = new Keeper(ensemble, SESSION, timeout, changed::release)) {
      keeper.start();
      started.complete(true);
      while (!keeper.connected()) {
        changed.acquire();
      }
      answer.complete(
          new Board(keeper, cluster).read().map(Directory::seatedFirst).orElse(List.of()));
    } catch (IOException | InterruptedException | RuntimeException e) {
      answer.completeExceptionally(e);
    }
  }

  private static List<Member> seatedFirst(Reading reading) {
    return reading.members().stream()
        .sorted(comparing(member -> !reading.seated().equals(Optional.of(member))))
        .toList();
  }
}
