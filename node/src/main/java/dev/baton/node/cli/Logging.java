package dev.baton.node.cli;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.LoggerContext;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.OutputStreamAppender;
import ch.qos.logback.core.encoder.LayoutWrappingEncoder;
import dev.baton.node.config.Configuration;
import dev.baton.node.config.KeeperSettings;
import dev.baton.node.config.Secret;
import dev.baton.node.config.Settings;
import dev.baton.node.mysql.binlog.BinlogReader;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.logging.Handler;
import java.util.logging.LogManager;
import java.util.logging.LogRecord;
import java.util.logging.SimpleFormatter;
import org.slf4j.LoggerFactory;

/** Sets up a node's log. Baton reports what matters itself, so libraries speak only at trace. */
final class Logging {
  static final String OWN = "dev.baton";

  private Logging() {}

  static void start(Configuration configuration) {
    configure((LoggerContext) LoggerFactory.getILoggerFactory(), configuration, System.err);
    // gRPC and the binlog client use java.util.logging.
    LogManager.getLogManager().reset();
    LogManager.getLogManager().getLogger("").addHandler(new Bridge());
  }

  /** For the commands that only talk to a cluster. It also spares them Logback's start. */
  static void silence() {
    System.setProperty("slf4j.provider", "org.slf4j.helpers.NOP_FallbackServiceProvider");
    System.setProperty("slf4j.internal.verbosity", "WARN");
    LogManager.getLogManager().reset();
  }

  static void configure(LoggerContext context, Configuration configuration, OutputStream out) {
    Settings settings = configuration.settings();
    context.reset();
    LayoutWrappingEncoder<ILoggingEvent> encoder = new LayoutWrappingEncoder<>();
    encoder.setCharset(StandardCharsets.UTF_8);
    encoder.setLayout(new LogLine(settings.log().json(), secrets(configuration)));
    OutputStreamAppender<ILoggingEvent> appender = new OutputStreamAppender<>();
    appender.setContext(context);
    appender.setEncoder(encoder);
    // The next reset closes the appender, and the log must outlive a reload.
    appender.setOutputStream(
        new PrintStream(out) {
          @Override
          public void close() {
            flush();
          }
        });
    appender.start();

    Level level = Level.toLevel(settings.log().level());
    Logger root = context.getLogger(Logger.ROOT_LOGGER_NAME);
    root.addAppender(appender);
    // Never below INFO, where libraries dump headers, packets and rows.
    root.setLevel(level.equals(Level.TRACE) ? Level.INFO : Level.OFF);
    context.getLogger(OWN).setLevel(level);
    // The binlog client logs under the name of Baton's subclass.
    context.getLogger(BinlogReader.class.getName() + "$Client").setLevel(root.getLevel());
  }

  private static List<Secret> secrets(Configuration configuration) {
    Settings settings = configuration.settings();
    List<Secret> secrets = new ArrayList<>();
    configuration.sources().forEach(it -> secrets.add(it.source().password()));
    secrets.add(settings.source().hashSalt());
    secrets.add(settings.target().servers().password());
    secrets.add(settings.ledger().servers().password());
    secrets.add(settings.history().servers().password());
    secrets.add(settings.connector().servers().password());
    settings.node().token().ifPresent(secrets::add);
    settings.keeper().flatMap(KeeperSettings::auth).ifPresent(secrets::add);
    return secrets;
  }

  private static final class Bridge extends Handler {
    private final SimpleFormatter formatter = new SimpleFormatter();

    @Override
    public void publish(LogRecord event) {
      boolean serious = event.getLevel().intValue() >= java.util.logging.Level.WARNING.intValue();
      LoggerFactory.getLogger(Objects.toString(event.getLoggerName(), "java"))
          .atLevel(serious ? org.slf4j.event.Level.WARN : org.slf4j.event.Level.INFO)
          .setCause(event.getThrown())
          .log(formatter.formatMessage(event));
    }

    @Override
    public void flush() {}

    @Override
    public void close() {}
  }
}
