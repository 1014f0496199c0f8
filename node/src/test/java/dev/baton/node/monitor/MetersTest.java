package dev.baton.node.monitor;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.management.ManagementFactory;
import java.time.Duration;
import javax.management.JMException;
import javax.management.ObjectName;
import org.junit.jupiter.api.Test;

class MetersTest {
  @Test
  void aMeterShowsInPrometheusAndInJmx() throws JMException {
    Meters meters = Meters.create();
    Runnable unused = meters.showInJmx();
    try {
      meters.all().counter("baton.rows.streamed").increment(3);
      meters.all().timer("baton.inserts").record(Duration.ofMillis(30));

      assertThat(meters.prometheus().scrape())
          .contains(
              "baton_rows_streamed_total 3.0",
              "baton_inserts_seconds_bucket{le=\"0.025\"} 0",
              "baton_inserts_seconds_bucket{le=\"0.05\"} 1");
      ObjectName bean = new ObjectName("baton:name=batonRowsStreamed,type=meters");
      assertThat(ManagementFactory.getPlatformMBeanServer().getAttribute(bean, "Count"))
          .isEqualTo(3L);
    } finally {
      meters.all().close();
    }
  }
}
