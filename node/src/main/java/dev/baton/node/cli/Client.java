package dev.baton.node.cli;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import com.google.common.base.Stopwatch;
import com.google.common.collect.Comparators;
import dev.baton.node.api.Connection;
import dev.baton.node.cli.NodeFinder.Found;
import dev.baton.v1.ClusterGrpc.ClusterFutureStub;
import dev.baton.v1.Status;
import io.grpc.Deadline;
import io.grpc.health.v1.HealthCheckRequest;
import io.grpc.health.v1.HealthGrpc;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeoutException;

/**
 * Makes a call through whichever node answers, and through another if that one dies or freezes.
 *
 * @param timeout counts from when the first node is found, unless the command waits for one
 */
record Client(NodeFinder finder, Duration timeout) {
  private static final long PING_EVERY_MILLIS = 500;
  private static final long PING_PATIENCE_MILLIS = 3000;
  private static final long RETRY_MILLIS = 100;

  /** Finding even a running node can take seconds, which must not use up a short time-out. */
  private static final Duration LEAST_ONCE_UP = Duration.ofSeconds(5);

  /** One try at a call. */
  interface Call<T> {
    /** {@code status} is what the node behind {@code stub} has just said. */
    Future<T> start(ClusterFutureStub stub, Status status);
  }

  <T> T call(Call<T> call) throws InterruptedException {
    return call(finder.find(), timeout, call);
  }

  /** The same, for a command that scripts run right after they have started the nodes. */
  <T> T callOnceUp(Call<T> call) throws InterruptedException {
    Stopwatch looking = Stopwatch.createStarted();
    Found first = finder.await(timeout);
    Duration left = timeout.minus(looking.elapsed());
    return call(first, Comparators.max(left, Comparators.min(timeout, LEAST_ONCE_UP)), call);
  }

  private <T> T call(Found first, Duration limit, Call<T> call) throws InterruptedException {
    Found node = first;
    Deadline deadline = Deadline.after(limit.toMillis(), MILLISECONDS);
    while (true) {
      try (Connection link = finder.connect(node.address())) {
        Future<T> answer = call.start(link.cluster().withDeadline(deadline), node.status());
        Optional<T> result = await(answer, link);
        if (result.isPresent()) {
          return result.get();
        }
      } catch (ExecutionException e) {
        io.grpc.Status why = io.grpc.Status.fromThrowable(e);
        if (!Connection.unanswered(why) && why.getCode() != io.grpc.Status.Code.DEADLINE_EXCEEDED) {
          boolean invalid = why.getCode() == io.grpc.Status.Code.INVALID_ARGUMENT;
          throw new Failure(
              invalid ? Failure.WRONG_CALL : Failure.BAD_ANSWER,
              Text.printable(String.valueOf(why.getDescription())));
        }
      }
      Thread.sleep(RETRY_MILLIS);
      if (deadline.isExpired()) {
        throw timedOut(node);
      }
      node = finder.await(Duration.ofMillis(deadline.timeRemaining(MILLISECONDS)));
    }
  }

  /** Empty if the node stops answering pings: a long call alone can't tell slow from frozen. */
  private static <T> Optional<T> await(Future<T> answer, Connection link)
      throws InterruptedException, ExecutionException {
    Optional<Future<?>> ping = Optional.empty();
    long unansweredMillis = 0;
    while (unansweredMillis < PING_PATIENCE_MILLIS) {
      try {
        return Optional.of(answer.get(PING_EVERY_MILLIS, MILLISECONDS));
      } catch (TimeoutException e) {
        if (ping.isPresent() && !ping.get().isDone()) {
          unansweredMillis += PING_EVERY_MILLIS;
        } else {
          unansweredMillis = 0;
          ping =
              Optional.of(
                  HealthGrpc.newFutureStub(link.channel())
                      .check(HealthCheckRequest.getDefaultInstance()));
        }
      }
    }
    return Optional.empty();
  }

  /** Says what the cluster is doing instead, which is the operator's next question. */
  private Failure timedOut(Found node) throws InterruptedException {
    String lead = "Timed out after " + Durations.print(timeout) + ". ";
    List<String> lines = new ArrayList<>();
    try {
      Status now = finder.findAgain(node).status();
      boolean paused = now.getState() == Status.State.PAUSED;
      lines.add(lead + (paused ? StatusView.PAUSED : "The cluster may yet get there."));
      lines.addAll(StatusView.summary(now));
    } catch (Failure e) {
      lines.add(lead + "No node answers any more, though the cluster may yet get there.");
    }
    return new Failure(
        Failure.BAD_ANSWER, String.join("\n", lines.stream().map(Text::printable).toList()));
  }
}
