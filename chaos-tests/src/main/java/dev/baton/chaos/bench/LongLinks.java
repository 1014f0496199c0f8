package dev.baton.chaos.bench;

import dev.baton.chaos.proxy.DelayProxy;
import dev.baton.chaos.stack.Stack;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/** A round trip of 50 ms to MySQL, and another to ClickHouse. */
final class LongLinks implements AutoCloseable {
  private static final Duration ROUND_TRIP = Duration.ofMillis(50);

  private final DelayProxy source;
  private final DelayProxy target;

  LongLinks(Stack stack) {
    source = DelayProxy.before(stack.mysql().server().address(), ROUND_TRIP);
    target = DelayProxy.before(stack.clickhouse().server().address(), ROUND_TRIP);
  }

  Map<String, String> settings() {
    return BatonNodes.through(source.address(), List.of(target.address()));
  }

  @Override
  public void close() {
    source.close();
    target.close();
  }
}
