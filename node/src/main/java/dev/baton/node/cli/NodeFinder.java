package dev.baton.node.cli;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import com.google.common.base.Throwables;
import com.google.common.collect.Comparators;
import com.google.common.util.concurrent.FutureCallback;
import com.google.common.util.concurrent.Futures;
import dev.baton.node.api.Connection;
import dev.baton.node.config.Credentials;
import dev.baton.v1.GetStatusRequest;
import dev.baton.v1.Status;
import io.grpc.Deadline;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Finds a node that answers, by asking for the status. */
final class NodeFinder {
  /**
   * Where to look.
   *
   * @param notes how the addresses came about, for when none answers
   */
  record Candidates(List<String> addresses, List<String> notes) {}

  private sealed interface ProbeResult {}

  /** A node that has just answered. */
  record Found(String address, Status status) implements ProbeResult {}

  private record Missed(String address, io.grpc.Status why) implements ProbeResult {}

  /** A frozen node neither answers nor refuses, so the next one is asked as well after this. */
  private static final long HEAD_START_MILLIS = 1000;

  /** The first call also loads gRPC's classes, which takes seconds on a busy machine. */
  private static final Duration MIN_PATIENCE = Duration.ofSeconds(8);

  private static final Duration AGAIN_PATIENCE = Duration.ofSeconds(3);
  private static final Duration MAX_PATIENCE = Duration.ofSeconds(10);

  private static final long LOOK_AGAIN_MILLIS = 500;

  private final Supplier<Candidates> candidates;
  private final Optional<String> cluster;
  private final String source;
  private final Credentials credentials;
  private final Duration patience;

  /** If {@code cluster} is given, a node of another one is passed over. */
  NodeFinder(
      Supplier<Candidates> candidates,
      Optional<String> cluster,
      String source,
      Credentials credentials,
      Duration timeout) {
    this.candidates = candidates;
    this.cluster = cluster;
    this.source = source;
    this.credentials = credentials;
    this.patience = Comparators.max(MIN_PATIENCE, Comparators.min(timeout, MAX_PATIENCE));
  }

  Connection connect(String address) {
    return new Connection(address, credentials, source);
  }

  Found find() throws InterruptedException {
    return find(candidates.get(), patience);
  }

  /** Keeps looking for that long, if no node is there: one may be starting. */
  Found await(Duration limit) throws InterruptedException {
    Deadline end = Deadline.after(limit.toMillis(), MILLISECONDS);
    while (true) {
      try {
        return find();
      } catch (Failure nobody) {
        if (nobody.exitCode() != Failure.UNREACHABLE || end.isExpired()) {
          throw nobody;
        }
        Thread.sleep(LOOK_AGAIN_MILLIS);
      }
    }
  }

  /** Asks the node that answered before, which saves a session with Keeper, and then all. */
  Found findAgain(Found last) throws InterruptedException {
    try {
      return find(new Candidates(List.of(last.address()), List.of()), AGAIN_PATIENCE);
    } catch (Failure e) {
      return find();
    }
  }

  private Found find(Candidates where, Duration limit) throws InterruptedException {
    List<String> addresses = where.addresses();
    BlockingQueue<ProbeResult> probes = new ArrayBlockingQueue<>(addresses.size() + 1);
    List<Connection> links = new ArrayList<>();
    List<Missed> missed = new ArrayList<>();
    try {
      // Each probe ends by its deadline, and so does this loop.
      while (missed.size() < addresses.size()) {
        if (links.size() < addresses.size()) {
          links.add(probe(addresses.get(links.size()), limit, probes));
        }
        ProbeResult probe = probes.poll(HEAD_START_MILLIS, MILLISECONDS);
        if (probe instanceof Found found) {
          return found;
        } else if (probe instanceof Missed miss) {
          missed.add(miss);
        }
      }
    } finally {
      links.forEach(Connection::close);
    }
    throw nobody(missed, where.notes());
  }

  private Connection probe(String address, Duration limit, BlockingQueue<ProbeResult> results) {
    Connection link = connect(address);
    Futures.addCallback(
        link.cluster()
            .withDeadlineAfter(limit.toMillis(), MILLISECONDS)
            .getStatus(GetStatusRequest.getDefaultInstance()),
        new FutureCallback<>() {
          @Override
          public void onSuccess(@Nullable Status answer) {
            Status status = Objects.requireNonNull(answer);
            String other = "belongs to the cluster " + status.getCluster();
            results.add(
                cluster.orElse(status.getCluster()).equals(status.getCluster())
                    ? new Found(address, status)
                    : new Missed(address, io.grpc.Status.NOT_FOUND.withDescription(other)));
          }

          @Override
          public void onFailure(Throwable failure) {
            results.add(new Missed(address, io.grpc.Status.fromThrowable(failure)));
          }
        },
        Runnable::run);
    return link;
  }

  private Failure nobody(List<Missed> missed, List<String> notes) {
    List<String> lines = new ArrayList<>();
    lines.add("No node answers. Check that one runs, and that this machine can reach it.");
    notes.forEach(note -> lines.add("  " + Text.printable(note)));
    for (Missed miss : missed) {
      Optional<String> refusal =
          Connection.refusal(miss.address(), credentials, miss.why())
              .or(
                  () ->
                      Optional.of(miss.why())
                          .filter(why -> why.getCode() == io.grpc.Status.Code.INVALID_ARGUMENT)
                          .map(io.grpc.Status::getDescription));
      if (refusal.isPresent()) {
        return new Failure(Failure.WRONG_CALL, Text.printable(refusal.get()));
      }
      lines.add("  " + Text.printable(miss.address() + ": " + reason(miss.why())));
    }
    return new Failure(Failure.UNREACHABLE, String.join("\n", lines));
  }

  private static String reason(io.grpc.Status why) {
    if (String.valueOf(why.getDescription()).contains("Network closed")) {
      return "hangs up. If it has TLS, add a --config with api.tls.truststore";
    }
    if (why.getCode() == io.grpc.Status.Code.DEADLINE_EXCEEDED) {
      return "no answer in time";
    }
    if (why.getCause() == null) {
      return String.valueOf(why.getDescription());
    }
    return why.getCode() == io.grpc.Status.Code.INTERNAL
        ? "does not speak gRPC; is this the node's grpc.port?"
        : String.valueOf(Throwables.getRootCause(why.getCause()).getMessage());
  }
}
