package dev.baton.chaos.process;

import java.time.Duration;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionTimeoutException;
import org.awaitility.pollinterval.PollInterval;

/** Waits on conditions. An exception from a condition ends the wait at once. */
public final class Await {
  /** Long enough for a busy machine. Only a failing run ever waits so long. */
  public static final Duration PATIENCE = Duration.ofSeconds(Long.getLong("baton.patience", 120));

  /** A long wait asks less often, since asking takes processor time from what it waits for. */
  private static final PollInterval PAUSES =
      (count, previous) -> Duration.ofMillis(Math.min(40 + 10L * count, 200));

  private Await() {}

  public static void until(String what, BooleanSupplier condition) {
    until(what, PATIENCE, condition);
  }

  public static void until(String what, Duration timeout, BooleanSupplier condition) {
    value(what, timeout, () -> Optional.of(true).filter(yes -> condition.getAsBoolean()));
  }

  /** Returns the first value that the supplier has. */
  public static <T> T value(String what, Duration timeout, Supplier<Optional<T>> supplier) {
    try {
      return Awaitility.await()
          .pollInSameThread()
          .dontCatchUncaughtExceptions()
          .pollDelay(Duration.ZERO)
          .pollInterval(PAUSES)
          .atMost(timeout)
          .until(supplier::get, Optional::isPresent)
          .orElseThrow();
    } catch (ConditionTimeoutException e) {
      Failure failure = new Failure("Waited " + timeout.toSeconds() + " s in vain for " + what);
      failure.addSuppressed(e);
      throw failure;
    }
  }
}
