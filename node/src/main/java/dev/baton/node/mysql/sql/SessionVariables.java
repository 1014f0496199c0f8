package dev.baton.node.mysql.sql;

/**
 * The settings of the session that ran a statement, as far as they change its meaning.
 *
 * @param sqlMode MySQL's bit for each mode
 * @param explicitDefaults {@code explicit_defaults_for_timestamp}
 * @param clientCharset in which the text was sent
 * @param connectionCharset to which MySQL converted its strings
 */
public record SessionVariables(
    long sqlMode,
    boolean explicitDefaults,
    String clientCharset,
    String connectionCharset,
    Dialect dialect) {
  /** The kinds of server that log a statement differently, or mean another thing by it. */
  public enum Dialect {
    MYSQL,
    /**
     * Before 8.0.21, nothing marks the CREATE TABLE that it writes for a SELECT. Nor does MariaDB.
     */
    OLD_MYSQL,
    MARIADB
  }

  public static final SessionVariables DEFAULT =
      new SessionVariables(0, true, "utf8mb4", "utf8mb4", Dialect.MYSQL);

  private static final long REAL_AS_FLOAT = 1;
  private static final long ANSI_QUOTES = 1 << 2;
  private static final long NO_BACKSLASH_ESCAPES = 1 << 20;

  private static final long EMPTY_STRING_IS_NULL = 1L << 32;

  boolean mariaDb() {
    return dialect == Dialect.MARIADB;
  }

  boolean emptyIsNull() {
    return mariaDb() && (sqlMode & EMPTY_STRING_IS_NULL) != 0;
  }

  boolean realIsFloat() {
    return (sqlMode & REAL_AS_FLOAT) != 0;
  }

  boolean ansiQuotes() {
    return (sqlMode & ANSI_QUOTES) != 0;
  }

  boolean backslashEscapes() {
    return (sqlMode & NO_BACKSLASH_ESCAPES) == 0;
  }

  SessionVariables withBackslashEscapes() {
    return new SessionVariables(
        sqlMode & ~NO_BACKSLASH_ESCAPES,
        explicitDefaults,
        clientCharset,
        connectionCharset,
        dialect);
  }
}
