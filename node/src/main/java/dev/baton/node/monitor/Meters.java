package dev.baton.node.monitor;

import io.micrometer.core.instrument.Clock;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.composite.CompositeMeterRegistry;
import io.micrometer.core.instrument.config.MeterFilter;
import io.micrometer.core.instrument.distribution.DistributionStatisticConfig;
import io.micrometer.jmx.JmxConfig;
import io.micrometer.jmx.JmxMeterRegistry;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.util.stream.DoubleStream;
import org.jspecify.annotations.Nullable;

/** Where a node's meters go: what is registered with {@code all} shows in Prometheus and in JMX. */
public record Meters(CompositeMeterRegistry all, PrometheusMeterRegistry prometheus) {
  private static final double[] BUCKET_NANOS =
      DoubleStream.of(5, 10, 25, 50, 100, 250, 500, 1000, 2500, 5000, 10_000, 30_000)
          .map(millis -> millis * 1e6)
          .toArray();

  public static Meters create() {
    PrometheusMeterRegistry prometheus = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
    prometheus.config().meterFilter(new Buckets());
    return new Meters(new CompositeMeterRegistry().add(prometheus), prometheus);
  }

  /** For the meters of one source, which have its name as a label if it has one. */
  public static MeterRegistry of(String source, MeterRegistry meters) {
    if (source.isEmpty()) {
      return meters;
    }
    CompositeMeterRegistry own = new CompositeMeterRegistry();
    own.config().commonTags("source", source);
    return own.add(meters);
  }

  /** Gives what takes them out again. Only one node of a process can have the names there. */
  public Runnable showInJmx() {
    JmxMeterRegistry jmx = new JmxMeterRegistry(new Domain(), Clock.SYSTEM);
    // The JVM has beans of its own for the rest.
    jmx.config().meterFilter(MeterFilter.denyUnless(Meters::isOwn));
    all.add(jmx);
    return jmx::close;
  }

  private static boolean isOwn(Meter.Id id) {
    return id.getName().startsWith("baton.");
  }

  private static final class Domain implements JmxConfig {
    @Override
    public String domain() {
      return "baton";
    }

    @Override
    public @Nullable String get(String key) {
      return null;
    }
  }

  /** Makes a histogram of each of Baton's timers. */
  private static final class Buckets implements MeterFilter {
    @Override
    public DistributionStatisticConfig configure(Meter.Id id, DistributionStatisticConfig config) {
      return isOwn(id) && id.getType() == Meter.Type.TIMER
          ? DistributionStatisticConfig.builder()
              .serviceLevelObjectives(BUCKET_NANOS)
              .build()
              .merge(config)
          : config;
    }
  }
}
