package dev.baton.coordinator.election;

import static org.assertj.core.api.Assertions.assertThat;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.read.ListAppender;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.slf4j.LoggerFactory;

class ContactTest {
  private static final Reading READING = Readings.fresh(Readings.node("a"));

  private final Logger logger = (Logger) LoggerFactory.getLogger(Contact.class);
  private final ListAppender<ILoggingEvent> log = new ListAppender<>();
  private Duration now = Duration.ZERO;
  private final Contact contact =
      new Contact(
          new RowTree(new MemoryRow(), Duration.ofSeconds(10), () -> now, () -> 1),
          READING,
          () -> now);

  @BeforeEach
  void listen() {
    log.start();
    logger.setLevel(Level.INFO);
    logger.addAppender(log);
  }

  @AfterEach
  void stopListening() {
    logger.detachAppender(log);
    logger.setLevel(null);
  }

  @Test
  void aSilenceIsLoggedAsSoonAsItIsAProblemThoughNoRequestHasFailed() {
    contact.read(READING);
    now = now.plusSeconds(4);
    assertThat(contact.problems()).hasSize(1);
    assertThat(lines()).containsExactly("In", "KEEPER_UNREACHABLE:");

    contact.failed(new IOException("there is no connection"));
    assertThat(contact.problems()).hasSize(1);
    contact.read(READING);
    assertThat(contact.problems()).isEmpty();
    assertThat(lines()).containsExactly("In", "KEEPER_UNREACHABLE:", "In");
  }

  @Test
  void connectingTakesNoWarningButALostConnectionDoesAtOnce() {
    contact.failed(new IOException("there is no connection"));
    contact.read(READING);
    contact.failed(new IOException("the connection was lost"));
    assertThat(contact.current()).isFalse();
    assertThat(contact.problems()).isEmpty();
    assertThat(lines()).containsExactly("In", "KEEPER_UNREACHABLE:");
  }

  /** The first word of each. */
  private List<String> lines() {
    return log.list.stream().map(line -> line.getFormattedMessage().split(" ", 2)[0]).toList();
  }
}
