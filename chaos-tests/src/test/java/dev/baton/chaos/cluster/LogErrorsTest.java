package dev.baton.chaos.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class LogErrorsTest {
  private static final String TRACE = "java.io.IOException: reset\n\tat a.B.c(B.java:1)\n";

  private final LogErrors errors = new LogErrors();

  @Test
  void aWarningThatMentionsAnErrorIsNone() {
    assertThat(errors.in("12:00 INFO up\n12:01 WARN MySQL said ERROR 1040\n")).isEmpty();
  }

  @Test
  void findsErrorsAndStackTracesAtAnyLevel() {
    assertThat(errors.in("12:00 ERROR halted\n12:01 INFO up\n12:02 WARN lost\n" + TRACE))
        .containsExactly("12:00 ERROR halted\n", "12:02 WARN lost\n" + TRACE);
  }

  @Test
  void anExpectedErrorCoversItsOwnTraceOnly() {
    errors.expect("BINLOG_PURGED");
    String uncaught = "Exception in thread \"main\" " + TRACE;
    assertThat(errors.in("12:00 ERROR BINLOG_PURGED\n" + TRACE + uncaught))
        .containsExactly(uncaught);
  }
}
