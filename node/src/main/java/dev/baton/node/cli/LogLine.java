package dev.baton.node.cli;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.classic.spi.IThrowableProxy;
import ch.qos.logback.classic.spi.ThrowableProxyUtil;
import ch.qos.logback.core.LayoutBase;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.baton.node.config.Secret;
import dev.baton.node.util.LogScope;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;

/** Renders an event as exactly one line, whatever its message holds. */
final class LogLine extends LayoutBase<ILoggingEvent> {
  private static final DateTimeFormatter TIME =
      DateTimeFormatter.ofPattern("uuuu-MM-dd'T'HH:mm:ss.SSS'Z'", Locale.ROOT)
          .withZone(ZoneOffset.UTC);

  private final boolean json;
  private final List<String> secrets;

  LogLine(boolean json, List<Secret> secrets) {
    this.json = json;
    // Longest first, or one that is part of another would leave the other's rest.
    this.secrets =
        secrets.stream()
            .map(Secret::reveal)
            .filter(secret -> !secret.isEmpty())
            .sorted(Comparator.comparingInt(String::length).reversed())
            .toList();
  }

  @Override
  public String doLayout(ILoggingEvent event) {
    String time = TIME.format(event.getInstant());
    String message = event.getFormattedMessage() + thrown(event);
    if (!event.getLoggerName().startsWith(Logging.OWN)) {
      // Only here: blanking a password such as "baton" in Baton's own words would give it away.
      for (String secret : secrets) {
        message = message.replace(secret, "(secret)");
      }
      message = json ? message : event.getLoggerName() + ": " + message;
    }
    String source = LogScope.source();
    String line;
    if (json) {
      ObjectNode fields =
          JsonNodeFactory.instance
              .objectNode()
              .put("time", time)
              .put("level", event.getLevel().toString())
              .put("logger", event.getLoggerName());
      line =
          (source.isEmpty() ? fields : fields.put("source", source))
              .put("message", message)
              .toString();
    } else {
      line =
          time
              + " "
              + event.getLevel()
              + " "
              + (source.isEmpty() ? "" : "[" + source + "] ")
              + message;
    }
    return Text.printable(line) + "\n";
  }

  /** An error with an exception is a bug, and needs its stack. Elsewhere the cause is enough. */
  private static String thrown(ILoggingEvent event) {
    IThrowableProxy thrown = event.getThrowableProxy();
    if (thrown == null) {
      return "";
    }
    if (event.getLevel().isGreaterOrEqual(Level.ERROR)) {
      return ": " + ThrowableProxyUtil.asString(thrown).strip();
    }
    StringBuilder causes = new StringBuilder();
    for (IThrowableProxy cause = thrown; cause != null; cause = cause.getCause()) {
      causes
          .append(": ")
          .append(cause.getMessage() != null ? cause.getMessage() : cause.getClassName());
    }
    return causes.toString();
  }
}
