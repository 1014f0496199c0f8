package dev.baton.node.schema;

/**
 * The settings of the session that ran a statement, as far as they change its meaning.
 *
 * @param sqlMode MySQL's bit for each mode
 * @param explicitDefaults {@code explicit_defaults_for_timestamp}
 * @param clientCharset in which the text was sent
 * @param connectionCharset to which MySQL converted its strings
 */
public record Session(
    long sqlMode, boolean explicitDefaults, String clientCharset, String connectionCharset) {
  public static final Session DEFAULT = new Session(0, true, "utf8mb4", "utf8mb4");

  boolean realIsFloat() {
    return (sqlMode & 1) != 0;
  }

  boolean ansiQuotes() {
    return (sqlMode & 1 << 2) != 0;
  }

  boolean backslashEscapes() {
    return (sqlMode & 1 << 20) == 0;
  }
}
