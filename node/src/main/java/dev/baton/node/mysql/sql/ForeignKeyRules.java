package dev.baton.node.mysql.sql;

import java.util.HashMap;
import java.util.Map;

/** What a foreign key does to its child rows, in SQL's words, such as {@code SET NULL}. */
public record ForeignKeyRules(String onDelete, String onUpdate) {
  /** By each key's name, from the text that SHOW CREATE TABLE gives. */
  public static Map<String, ForeignKeyRules> parse(String createTable) {
    Map<String, ForeignKeyRules> keys = new HashMap<>();
    Tokens tokens = new Tokens(createTable, SessionVariables.DEFAULT);
    while (tokens.hasNext()) {
      if (tokens.next().is("CONSTRAINT")) {
        String name = tokens.name();
        if (tokens.take("FOREIGN", "KEY")) {
          tokens.skipGroup();
          tokens.expect("REFERENCES");
          tokens.table("own");
          tokens.skipGroup();
          keys.put(name, new ForeignKeyRules(rule(tokens, "DELETE"), rule(tokens, "UPDATE")));
        }
      }
    }
    return keys;
  }

  private static String rule(Tokens tokens, String event) {
    if (!tokens.take("ON", event)) {
      return "RESTRICT";
    }
    boolean twoWords = tokens.peek().isAny("SET", "NO");
    return tokens.keyword() + (twoWords ? " " + tokens.keyword() : "");
  }
}
