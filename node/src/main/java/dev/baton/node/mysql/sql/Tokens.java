package dev.baton.node.mysql.sql;

import dev.baton.coordinator.table.TableId;
import dev.baton.node.mysql.sql.Token.Kind;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Splits SQL into tokens, no further than it is asked to. Versioned comments count as code: MySQL
 * turns those that it skips into plain ones before it logs a statement.
 */
final class Tokens {
  private static final Pattern NUMBER =
      Pattern.compile("(\\d{1,99}(\\.\\d{0,99})?|\\.\\d{1,99})([eE][-+]?\\d{1,3})?(?![\\w.])");

  private final String sql;
  private final SessionVariables session;
  private int position;
  private boolean inVersionedComment;
  private @Nullable Token ahead;

  Tokens(String sql, SessionVariables session) {
    this.sql = sql;
    this.session = session;
  }

  SessionVariables session() {
    return session;
  }

  /** Another reader, which goes on from here by itself. */
  Tokens fork() {
    Tokens fork = new Tokens(sql, session);
    fork.position = position;
    fork.inVersionedComment = inVersionedComment;
    fork.ahead = ahead;
    return fork;
  }

  Token peekSecond() {
    Tokens fork = fork();
    fork.next();
    return fork.peek();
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

  Token require() {
    if (!hasNext()) {
      throw new Unreadable("it ends too soon");
    }
    return next();
  }

  /** Takes the next tokens if they are all these keywords or symbols. */
  boolean take(String... words) {
    if (!peek().is(words[0])) {
      return false;
    }
    Tokens fork = fork();
    if (!Stream.of(words).allMatch(word -> fork.next().is(word))) {
      return false;
    }
    for (int i = 0; i < words.length; i++) {
      next();
    }
    return true;
  }

  boolean takeAny(String... words) {
    boolean found = peek().isAny(words);
    if (found) {
      next();
    }
    return found;
  }

  boolean takeCharset() {
    return take("CHARSET") || take("CHARACTER", "SET") || take("CHAR", "SET");
  }

  /** Takes IF EXISTS or IF NOT EXISTS. */
  boolean takeCondition() {
    return take("IF", "EXISTS") || take("IF", "NOT", "EXISTS");
  }

  /** Passes over how long MariaDB is to wait for a lock. */
  void skipWait() {
    if (take("WAIT")) {
      number();
    } else {
      take("NOWAIT");
    }
  }

  void expect(String... words) {
    if (!take(words)) {
      throw new Unreadable(String.join(" ", words) + " is missing");
    }
  }

  /** The next token in upper case, or a question mark if it is quoted. */
  String keyword() {
    Token token = next();
    boolean bare = token.kind() == Kind.WORD || token.kind() == Kind.SYMBOL;
    return bare ? token.text().toUpperCase(Locale.ROOT) : "?";
  }

  String name() {
    if (!peek().isName()) {
      throw new Unreadable("a name is missing");
    }
    return next().name();
  }

  String string() {
    if (!peek().isString()) {
      throw new Unreadable("a string is missing");
    }
    return next().string(session.backslashEscapes());
  }

  String nameOrString() {
    // As a string, text in double quotes keeps all its characters.
    return peek().isName() && !peek().isString() ? name() : string();
  }

  TableId table(String defaultDatabase) {
    take("."); // An old spelling of the default database.
    String first = name();
    if (take(".")) {
      return new TableId(first, name());
    }
    if (defaultDatabase.isEmpty()) {
      throw new Unreadable("a table is named without its database");
    }
    return new TableId(defaultDatabase, first);
  }

  /** Takes a number without sign, if one comes next. It may span several tokens. */
  Optional<BigDecimal> number() {
    int length = peek().text().length();
    Matcher number = NUMBER.matcher(sql).region(position - length, sql.length());
    if (!number.lookingAt()) {
      return Optional.empty();
    }
    position = number.end();
    ahead = null;
    return Optional.of(new BigDecimal(number.group()));
  }

  /** Reads items between brackets and commas. */
  <T> List<T> list(Supplier<T> item) {
    List<T> items = new ArrayList<>();
    expect("(");
    do {
      items.add(item.get());
    } while (take(","));
    expect(")");
    return List.copyOf(items);
  }

  /** Passes over a pair of brackets, if one opens next. */
  boolean skipGroup() {
    if (!takeAny("(")) {
      return false;
    }
    for (int depth = 1; depth > 0; ) {
      Token token = require();
      depth += token.is("(") ? 1 : token.is(")") ? -1 : 0;
    }
    return true;
  }

  /** Goes on to the comma or the bracket that ends a clause. */
  void skipClause() {
    while (hasNext() && !peek().isAny(",", ")")) {
      if (!skipGroup()) {
        next();
      }
    }
  }

  void skipRest() {
    position = sql.length();
    ahead = null;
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
    return session.backslashEscapes() && (quote == '\'' || (quote == '"' && !session.ansiQuotes()));
  }

  private void skipBlanks() {
    while (position < sql.length()) {
      char c = sql.charAt(position);
      if (c <= ' ') {
        position++;
      } else if (c == '#' || (sql.startsWith("--", position) && at(position + 2) <= ' ')) {
        skipPast("\n", position);
      } else if (sql.startsWith("/*!", position)
          || (session.mariaDb() && sql.startsWith("/*M!", position))) {
        position = sql.indexOf('!', position) + 1;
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

  /** Five digits, or six if a blank follows. MariaDB needs no blank. */
  private void skipVersion() {
    int digits = 0;
    while (digits < 6 && at(position + digits) >= '0' && at(position + digits) <= '9') {
      digits++;
    }
    if (digits >= 5) {
      position += digits == 6 && (session.mariaDb() || at(position + 6) <= ' ') ? 6 : 5;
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
