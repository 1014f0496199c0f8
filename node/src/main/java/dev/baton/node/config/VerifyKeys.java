package dev.baton.node.config;

import java.time.Duration;
import java.util.Optional;

/** Reads how often tables are verified in the background. */
final class VerifyKeys {
  private VerifyKeys() {}

  /** Empty for never. */
  static Optional<Duration> interval(Values values) {
    String text = values.text(Key.VERIFY_INTERVAL);
    Optional<Duration> time = Durations.parse(text);
    if (time.isEmpty() && !text.matches("(?i)0|off")) {
      values.reject(
          Key.VERIFY_INTERVAL, "must be a time with its unit, as 30s, 15m, 6h or 1d; or 0.");
    }
    return time.filter(it -> !it.isZero());
  }
}
