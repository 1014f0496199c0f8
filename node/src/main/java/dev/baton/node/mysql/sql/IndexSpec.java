package dev.baton.node.mysql.sql;

import dev.baton.node.schema.Index;
import java.util.List;
import java.util.Optional;

/**
 * An index as a statement declares it.
 *
 * @param name empty if MySQL is to pick one
 * @param optional whether it says IF NOT EXISTS
 */
record IndexSpec(String name, Kind kind, List<String> columns, boolean optional) {
  IndexSpec(String name, Kind kind, List<String> columns) {
    this(name, kind, columns, false);
  }

  enum Kind {
    UNIQUE,
    PLAIN,
    /** For a foreign key, which gets one only if no other serves it. */
    IMPLIED
  }

  /** These words are reserved, so no column begins with one. */
  static boolean isNext(Tokens tokens) {
    return tokens
        .peek()
        .isAny(
            "CONSTRAINT",
            "PRIMARY",
            "UNIQUE",
            "INDEX",
            "KEY",
            "FULLTEXT",
            "SPATIAL",
            "FOREIGN",
            "CHECK");
  }

  /** Reads an index or a constraint, with its options. Empty for a CHECK. */
  static Optional<IndexSpec> read(Tokens tokens) {
    boolean constrains = tokens.take("CONSTRAINT");
    boolean optional = tokens.takeCondition();
    String constraint = constrains && !isNext(tokens) ? tokens.name() : "";
    String word = tokens.keyword();
    Optional<IndexSpec> index = Optional.empty();
    if (!word.equals("CHECK")) {
      tokens.takeAny("KEY", "INDEX");
      optional |= tokens.takeCondition();
      String own = tokens.peek().isAny("(", "USING") ? "" : tokens.name();
      List<String> parts = parts(tokens);
      index =
          Optional.of(
              switch (word) {
                case "PRIMARY" -> new IndexSpec(Index.PRIMARY, Kind.UNIQUE, parts, optional);
                case "UNIQUE" ->
                    new IndexSpec(own.isEmpty() ? constraint : own, Kind.UNIQUE, parts, optional);
                case "FOREIGN" ->
                    new IndexSpec(
                        constraint.isEmpty() ? own : constraint, Kind.IMPLIED, parts, optional);
                default -> new IndexSpec(own, Kind.PLAIN, parts, optional);
              });
    }
    tokens.skipClause();
    return index;
  }

  /** Reads the list of an index's parts, and any USING before it. */
  static List<String> parts(Tokens tokens) {
    if (tokens.takeAny("USING", "TYPE")) {
      tokens.next();
    }
    return tokens.list(
        () -> {
          String part = tokens.peek().is("(") ? Index.EXPRESSION : tokens.name();
          tokens.skipGroup();
          tokens.takeAny("ASC", "DESC");
          return part;
        });
  }

  /** Passes over what follows REFERENCES, which is the last thing in a column's definition. */
  static void skipReference(Tokens tokens) {
    do {
      tokens.name();
    } while (tokens.take("."));
    tokens.skipGroup();
    if (tokens.take("MATCH")) {
      tokens.next();
    }
    while (tokens.take("ON")) {
      tokens.next();
      tokens.takeAny("SET", "NO");
      tokens.next();
    }
  }
}
