package dev.baton.node.schema;

import dev.baton.node.schema.Token.Kind;
import org.jspecify.annotations.Nullable;

/**
 * Splits SQL into tokens, no further than it is asked to. Versioned comments count as code: MySQL
 * turns those that it skips into plain ones before it logs a statement.
 */
final class Tokens {
  /** The text doesn't have the form that its first words promise. */
  static final class Unreadable extends RuntimeException {
    private static final long serialVersionUID = 1;

    Unreadable(String why) {
      super(why);
    }
  }

  /** What the session's {@code sql_mode} made of quotes and backslashes. */
  enum Quoting {
    DEFAULT,
    ANSI_QUOTES,
    NO_BACKSLASH_ESCAPES
  }

  private final String sql;
  private final Quoting quoting;
  private int position;
  private boolean inVersionedComment;
  private @Nullable Token ahead;

  Tokens(String sql, Quoting quoting) {
    this.sql = sql;
    this.quoting = quoting;
  }

  Token peek() {
    if (ahead == null) {
      ahead = read();
    }
    return ahead;
  }

  Token next() {
    Token token = peek();
    ahead = null;
    return token;
  }

  boolean hasNext() {
    return peek().kind() != Kind.END;
  }

  /** Takes the next token if it is that keyword or symbol. */
  boolean take(String word) {
    boolean found = peek().is(word);
    if (found) {
      next();
    }
    return found;
  }

  void expect(String word) {
    if (!take(word)) {
      throw new Unreadable(word + " is missing");
    }
  }

  String name() {
    if (!peek().isName()) {
      throw new Unreadable("a name is missing");
    }
    return next().name();
  }

  /** The whole statement without its comments, for a parser that knows only the default quoting. */
  String plainText(boolean doubleQuotesAreNames) {
    Tokens all = new Tokens(sql, quoting);
    StringBuilder text = new StringBuilder(sql.length());
    int end = 0;
    while (all.hasNext()) {
      Token token = all.next();
      if (all.position - token.text().length() > end) {
        text.append(' ');
      }
      end = all.position;
      boolean doubleQuoted = token.kind() == Kind.DOUBLE_QUOTED;
      if (doubleQuoted && doubleQuotesAreNames) {
        text.append(MySqlNames.quote(token.name()));
      } else if (doubleQuoted || token.kind() == Kind.STRING) {
        text.append('\'').append(escaped(token)).append('\'');
      } else {
        text.append(token.text());
      }
    }
    return text.toString();
  }

  /** A string's content, fit to stand between single quotes. */
  private String escaped(Token token) {
    String raw = token.text();
    StringBuilder content = new StringBuilder();
    int i = 1;
    while (i < raw.length() - 1) {
      char c = raw.charAt(i++);
      if (c == '\\' && escapesIn(raw.charAt(0))) {
        content.append(c).append(raw.charAt(i++));
      } else {
        i += c == raw.charAt(0) ? 1 : 0;
        content.append(c == '\\' || c == '\'' ? "\\" : "").append(c);
      }
    }
    return content.toString();
  }

  private Token read() {
    skipBlanks();
    if (position == sql.length()) {
      return Token.END;
    }
    int start = position;
    char first = sql.charAt(position++);
    Kind kind = Kind.SYMBOL;
    if (first == '`' || first == '"' || first == '\'') {
      skipQuoted(first);
      kind = first == '`' ? Kind.BACKTICKED : first == '"' ? Kind.DOUBLE_QUOTED : Kind.STRING;
    } else if (isWordPart(first)) {
      while (isWordPart(at(position))) {
        position++;
      }
      kind = Kind.WORD;
    }
    return new Token(kind, sql.substring(start, position));
  }

  private void skipQuoted(char quote) {
    while (position < sql.length()) {
      char c = sql.charAt(position++);
      if ((c == '\\' && escapesIn(quote)) || (c == quote && at(position) == quote)) {
        position++;
      } else if (c == quote) {
        return;
      }
    }
    throw new Unreadable("a quote is not closed");
  }

  private boolean escapesIn(char quote) {
    return switch (quoting) {
      case DEFAULT -> quote != '`';
      case ANSI_QUOTES -> quote == '\'';
      case NO_BACKSLASH_ESCAPES -> false;
    };
  }

  private void skipBlanks() {
    while (position < sql.length()) {
      char c = sql.charAt(position);
      if (c <= ' ') {
        position++;
      } else if (c == '#' || (sql.startsWith("--", position) && at(position + 2) <= ' ')) {
        skipPast("\n", position);
      } else if (sql.startsWith("/*!", position)) {
        position += 3;
        skipVersion();
        inVersionedComment = true;
      } else if (sql.startsWith("/*", position)) {
        skipPast("*/", position + 2);
      } else if (inVersionedComment && sql.startsWith("*/", position)) {
        position += 2;
        inVersionedComment = false;
      } else {
        return;
      }
    }
  }

  /** Five digits, or six if a blank follows. */
  private void skipVersion() {
    int digits = 0;
    while (digits < 6 && at(position + digits) >= '0' && at(position + digits) <= '9') {
      digits++;
    }
    if (digits >= 5) {
      position += digits == 6 && at(position + 6) <= ' ' ? 6 : 5;
    }
  }

  private void skipPast(String end, int from) {
    int found = sql.indexOf(end, from);
    position = found < 0 ? sql.length() : found + end.length();
  }

  private char at(int index) {
    return index < sql.length() ? sql.charAt(index) : '\0';
  }

  private static boolean isWordPart(char c) {
    return c >= 0x80 || c == '_' || c == '$' || Character.isLetterOrDigit(c);
  }
}
