package dev.baton.node.mysql;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The release of a server, or of the one that wrote a binlog file.
 *
 * @param number as in a versioned comment: 80026 for 8.0.26
 */
public record ServerVersion(boolean mariaDb, int number) {
  public static final ServerVersion LATEST_MYSQL = new ServerVersion(false, Integer.MAX_VALUE);

  /** MariaDB 10 greets its clients as 5.5.5 first. */
  private static final Pattern TEXT =
      Pattern.compile("(?:5\\.5\\.5-)?(\\d{1,3})\\.(\\d{1,2})\\.(\\d{1,2})");

  /** Asks the server nothing. */
  public static ServerVersion of(Connection connection) throws SQLException {
    return parse(connection.getMetaData().getDatabaseProductVersion());
  }

  /** A text without a number counts as the latest MySQL. */
  public static ServerVersion parse(String text) {
    Matcher parts = TEXT.matcher(text);
    return parts.lookingAt()
        ? new ServerVersion(
            text.contains("MariaDB"),
            Integer.parseInt(parts.group(1)) * 10_000
                + Integer.parseInt(parts.group(2)) * 100
                + Integer.parseInt(parts.group(3)))
        : LATEST_MYSQL;
  }

  public boolean isMySqlFrom(int release) {
    return !mariaDb && number >= release;
  }

  boolean isSupported() {
    return number >= (mariaDb ? 100_600 : 50_709);
  }

  Flavor flavor() {
    return mariaDb ? new MariaDbFlavor() : new MySqlFlavor();
  }
}
