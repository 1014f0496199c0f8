package dev.baton.node.schema;

import dev.baton.node.schema.Tokens.Quoting;
import dev.baton.node.schema.Tokens.Unreadable;
import java.util.Locale;
import java.util.Set;

/** Tells what a statement in the binlog does, from its leading keywords wherever they suffice. */
public final class Statements {
  private static final Statement BEGIN = new Statement.Begin();
  private static final Statement COMMIT = new Statement.Commit();
  private static final Statement IRRELEVANT = new Statement.Irrelevant();

  /** What may follow CREATE, ALTER, DROP or RENAME where no table is touched. */
  private static final Set<String> OTHER_OBJECTS =
      Set.of(
          "AGGREGATE",
          "ALGORITHM",
          "DATABASE",
          "DEFINER",
          "EVENT",
          "FULLTEXT",
          "FUNCTION",
          "INDEX",
          "INSTANCE",
          "JSON",
          "LIBRARY",
          "LOGFILE",
          "PROCEDURE",
          "RESOURCE",
          "ROLE",
          "SCHEMA",
          "SERVER",
          "SPATIAL",
          "SQL",
          "TABLESPACE",
          "TEMPORARY",
          "TRIGGER",
          "UNDO",
          "USER",
          "VIEW");

  private Statements() {}

  /** For a statement of a session with MySQL's default settings. */
  public static Statement classify(String defaultDatabase, String sql) {
    return classify(defaultDatabase, sql, Session.DEFAULT);
  }

  /** Never throws: what can't be understood is {@link Statement.Unknown}. */
  public static Statement classify(String defaultDatabase, String sql, Session session) {
    if (sql.equals("BEGIN")) {
      return BEGIN;
    }
    if (sql.equals("COMMIT")) {
      return COMMIT;
    }
    // The text doesn't tell its session's sql_mode, but it was valid under one of these.
    String why = "";
    for (Quoting quoting : Quoting.values()) {
      try {
        return classify(defaultDatabase, new Tokens(sql, quoting));
      } catch (Unreadable e) {
        why = "a statement can't be read: " + e.getMessage();
      }
    }
    return new Statement.Unknown(why);
  }

  private static Statement classify(String defaultDatabase, Tokens tokens) {
    if (!tokens.hasNext()) {
      return IRRELEVANT;
    }
    String verb = keyword(tokens);
    return switch (verb) {
      case "BEGIN" -> BEGIN;
      case "START" -> tokens.take("TRANSACTION") ? BEGIN : unknown(verb);
      case "COMMIT" -> COMMIT;
      case "ROLLBACK" -> {
        tokens.take("WORK");
        yield tokens.take("TO") ? new Statement.RollbackToSavepoint() : new Statement.Rollback();
      }
      case "SAVEPOINT" -> new Statement.Savepoint();
      case "XA" -> xa(tokens);
      case "INSERT", "REPLACE", "UPDATE", "DELETE", "LOAD", "WITH", "SELECT", "DO", "CALL", "(" ->
          new Statement.Write(Set.of(), false);
      case "GRANT",
          "REVOKE",
          "ANALYZE",
          "OPTIMIZE",
          "REPAIR",
          "FLUSH",
          "RELEASE",
          "INSTALL",
          "UNINSTALL" ->
          IRRELEVANT;
      case "SET" -> tokens.take("PASSWORD") || tokens.take("DEFAULT") ? IRRELEVANT : unknown(verb);
      case "TRUNCATE" -> new TableDdl(defaultDatabase, tokens).truncate();
      case "CREATE", "ALTER", "DROP", "RENAME" ->
          definition(verb, tokens, new TableDdl(defaultDatabase, tokens));
      default -> unknown(verb);
    };
  }

  private static Statement definition(String verb, Tokens tokens, TableDdl ddl) {
    if (tokens.take("OR")) {
      tokens.expect("REPLACE");
    }
    String object = keyword(tokens);
    return switch (verb + " " + object) {
      case "CREATE TABLE" -> ddl.create();
      case "ALTER TABLE" -> ddl.alter();
      case "DROP TABLE", "DROP TABLES" -> ddl.drop();
      case "RENAME TABLE", "RENAME TABLES" -> ddl.rename();
      // Either may change which key the table is replicated by.
      case "CREATE UNIQUE", "DROP INDEX" -> ddl.index();
      case "DROP DATABASE", "DROP SCHEMA" -> ddl.dropDatabase();
      default -> OTHER_OBJECTS.contains(object) ? IRRELEVANT : unknown(verb + " " + object);
    };
  }

  private static Statement xa(Tokens tokens) {
    String verb = keyword(tokens);
    StringBuilder xid = new StringBuilder();
    while (tokens.hasNext() && !tokens.peek().is("ONE")) {
      xid.append(tokens.next().text());
    }
    return switch (verb) {
      case "START", "BEGIN" -> new Statement.XaStart(xid.toString());
      case "END" -> new Statement.XaEnd();
      case "COMMIT" -> new Statement.XaCommit(xid.toString(), tokens.hasNext());
      case "ROLLBACK" -> new Statement.XaRollback(xid.toString());
      default -> unknown("XA " + verb);
    };
  }

  private static String keyword(Tokens tokens) {
    Token token = tokens.next();
    boolean bare = token.kind() == Token.Kind.WORD || token.kind() == Token.Kind.SYMBOL;
    return bare ? token.text().toUpperCase(Locale.ROOT) : "?";
  }

  private static Statement unknown(String keywords) {
    return new Statement.Unknown("no statement that Baton knows begins with " + keywords);
  }
}
