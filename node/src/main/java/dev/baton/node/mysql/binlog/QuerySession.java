package dev.baton.node.mysql.binlog;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.baton.node.mysql.ServerVersion;
import java.util.List;
import java.util.Optional;

/**
 * What a QUERY event's status variables say of the session that ran it.
 *
 * @param clientCollation the number of a collation of the text's character set
 * @param explicitDefaults {@code explicit_defaults_for_timestamp}, logged only where it matters
 */
public record QuerySession(
    long sqlMode, int clientCollation, int connectionCollation, boolean explicitDefaults) {
  private static final int UTF8MB4 = 255;

  private static final long MARIADB_EXPLICIT_DEFAULTS = 1 << 24;
  private static final int FLAGS = 0;
  private static final int SQL_MODE = 1;
  private static final int COLLATIONS = 4;
  private static final int TIME_ZONE = 5;
  private static final int CATALOG = 6;
  private static final int INVOKER = 11;
  private static final int DATABASES = 12;
  private static final int EXPLICIT_DEFAULTS = 16;
  private static final int DDL_XID = 17;

  /** Stands for the count of databases where there are too many to list. */
  private static final int MANY_DATABASES = 254;

  /** Each variable is a code and a value whose length depends on the code. */
  static QuerySession parse(byte[] body, int from, int to, ServerVersion version) {
    long sqlMode = 0;
    int client = UTF8MB4;
    int connection = UTF8MB4;
    boolean explicitDefaults = version.isMySqlFrom(80_000);
    for (int at = from; at < to; at = after(body, at, to)) {
      if (body[at] == SQL_MODE) {
        sqlMode = BinlogEvent.number(body, at + 1, 8);
      } else if (body[at] == COLLATIONS) {
        client = (int) BinlogEvent.number(body, at + 1, 2);
        connection = (int) BinlogEvent.number(body, at + 3, 2);
      } else if (body[at] == FLAGS && version.mariaDb()) {
        explicitDefaults = (BinlogEvent.number(body, at + 1, 4) & MARIADB_EXPLICIT_DEFAULTS) != 0;
      } else if (body[at] == EXPLICIT_DEFAULTS) {
        explicitDefaults = body[at + 1] != 0;
      }
    }
    return new QuerySession(sqlMode, client, connection, explicitDefaults);
  }

  /** MySQL lists none where there are over 16, or where a foreign key may reach others. */
  static Optional<List<String>> databases(byte[] body, int from, int to) {
    for (int at = from; at < to; at = after(body, at, to)) {
      int names = at + 2;
      if (body[at] == DATABASES && after(body, at, to) > names) {
        String all = new String(body, names, after(body, at, to) - names - 1, UTF_8);
        return Optional.of(List.of(all.split("\0", -1)));
      }
    }
    return Optional.empty();
  }

  /** Whether it is DDL that was committed together with a change of the data dictionary. */
  static boolean isAtomicDdl(byte[] body, int from, int to) {
    for (int at = from; at < to; at = after(body, at, to)) {
      if (body[at] == DDL_XID) {
        return true;
      }
    }
    return false;
  }

  /** Where the next variable starts. MySQL writes none that matters after a code not named here. */
  private static int after(byte[] body, int at, int end) {
    int value = at + 1;
    return switch (body[at]) {
      case EXPLICIT_DEFAULTS -> value + 1;
      case 7, 8 -> value + 2;
      case 13 -> value + 3;
      case FLAGS, 3, 10 -> value + 4;
      case COLLATIONS -> value + 6;
      case SQL_MODE, 9 -> value + 8;
      case TIME_ZONE, CATALOG -> afterText(body, value);
      case INVOKER -> afterText(body, afterText(body, value));
      case DATABASES -> afterNames(body, value, end);
      default -> end;
    };
  }

  private static int afterText(byte[] body, int at) {
    return at + 1 + (body[at] & 0xFF);
  }

  private static int afterNames(byte[] body, int at, int end) {
    int left = (body[at] & 0xFF) == MANY_DATABASES ? 0 : body[at] & 0xFF;
    int next = at + 1;
    while (left > 0 && next < end) {
      left -= body[next++] == 0 ? 1 : 0;
    }
    return next;
  }
}
