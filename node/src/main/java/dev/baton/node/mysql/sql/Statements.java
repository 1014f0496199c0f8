package dev.baton.node.mysql.sql;

import dev.baton.node.schema.TableChange;
import java.util.Set;
import java.util.regex.Pattern;

/** Tells what a statement in the binlog does, from its leading keywords wherever they suffice. */
public final class Statements {
  private static final Statement BEGIN = new Statement.Begin();
  private static final Statement COMMIT = new Statement.Commit();
  private static final Statement IRRELEVANT = new Statement.Irrelevant();

  private static final Pattern PRINTED =
      Pattern.compile("CREATE (OR REPLACE )?TABLE [^\\n]* \\(\\n  ");
  private static final Pattern GENERATED_KEY =
      Pattern.compile("\\(\\n  .?my_row_id.? bigint unsigned NOT NULL AUTO_INCREMENT /\\*!");

  /** What may follow CREATE, ALTER, DROP or RENAME where no table is touched. */
  private static final Set<String> OTHER_OBJECTS =
      Set.of(
          "AGGREGATE",
          "ALGORITHM",
          "COMPRESSION_DICTIONARY",
          "DATABASE",
          "DEFINER",
          "EVENT",
          "FUNCTION",
          "MASKING",
          "INSTANCE",
          "JSON",
          "LIBRARY",
          "LOGFILE",
          "PACKAGE",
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
    return classify(defaultDatabase, sql, SessionVariables.DEFAULT);
  }

  /** Never throws: what can't be understood is {@link Statement.Unknown}. */
  public static Statement classify(String defaultDatabase, String sql, SessionVariables session) {
    if (sql.equals("BEGIN")) {
      return BEGIN;
    }
    if (sql.equals("COMMIT")) {
      return COMMIT;
    }
    // MySQL escapes the strings of a statement that it writes, whatever the session's mode.
    Tokens tokens = new Tokens(sql, isPrinted(sql) ? session.withBackslashEscapes() : session);
    try {
      return classify(defaultDatabase, tokens, PRINTED.matcher(sql).lookingAt());
    } catch (Unreadable e) {
      return new Statement.Unknown("a statement can't be read: " + e.getMessage());
    }
  }

  /**
   * Whether MySQL surely wrote this CREATE TABLE itself, for a SELECT or to show a key that it
   * generated. Its text is then UTF-8, whatever the client's character set.
   */
  public static boolean isPrinted(String sql) {
    return PRINTED.matcher(sql).lookingAt()
        && (sql.endsWith(" START TRANSACTION") || GENERATED_KEY.matcher(sql).find());
  }

  /**
   * For a statement that was logged with its error, as MySQL 5.7 logs a DROP TABLE that a foreign
   * key has stopped. Only the server knows which of the tables are left.
   */
  public static Statement failed(Statement logged) {
    return logged instanceof Statement.Schema schema
        ? new Statement.Schema(
            schema.changes().stream()
                .map(
                    change ->
                        change instanceof TableChange.Drop drop
                            ? new TableChange.Alter(drop.table(), Clauses.UNREADABLE)
                            : change)
                .toList(),
            schema.opensTransaction())
        : logged;
  }

  private static Statement classify(String defaultDatabase, Tokens tokens, boolean printed) {
    if (!tokens.hasNext()) {
      return IRRELEVANT;
    }
    String verb = tokens.keyword();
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
          Writes.read(verb, defaultDatabase, tokens);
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
      case "SET" -> set(defaultDatabase, tokens);
      case "TRUNCATE" -> new TableDdl(defaultDatabase, tokens).truncate();
      case "CREATE", "ALTER", "DROP", "RENAME" ->
          definition(verb, tokens, new TableDdl(defaultDatabase, tokens), printed);
      default -> unknown(verb);
    };
  }

  private static Statement set(String defaultDatabase, Tokens tokens) {
    if (!tokens.take("STATEMENT")) {
      return tokens.take("PASSWORD") || tokens.take("DEFAULT") ? IRRELEVANT : unknown("SET");
    }
    // MariaDB logs the variables that it sets for one statement as the session's too.
    while (!tokens.take("FOR")) {
      if (!tokens.skipGroup()) {
        tokens.require();
      }
    }
    return classify(defaultDatabase, tokens, false);
  }

  private static Statement definition(String verb, Tokens tokens, TableDdl ddl, boolean printed) {
    boolean replaces = tokens.take("OR", "REPLACE");
    boolean ignores = tokens.take("IGNORE");
    tokens.takeAny("ONLINE", "OFFLINE");
    ignores |= tokens.take("IGNORE");
    String object = tokens.keyword();
    return switch (verb + " " + object) {
      case "CREATE TABLE" -> ddl.create(printed);
      case "ALTER TABLE" -> ddl.alter(ignores);
      case "DROP TABLE", "DROP TABLES", "DROP SEQUENCE" -> ddl.drop();
      case "CREATE SEQUENCE", "ALTER SEQUENCE" -> IRRELEVANT;
      case "CREATE DATABASE", "CREATE SCHEMA" -> replaces ? ddl.replaceDatabase() : IRRELEVANT;
      case "RENAME TABLE", "RENAME TABLES" -> ddl.rename();
      case "CREATE UNIQUE" -> ddl.createIndex(IndexSpec.Kind.UNIQUE, replaces);
      case "CREATE INDEX", "CREATE FULLTEXT", "CREATE VECTOR", "CREATE SPATIAL" ->
          tokens.take("REFERENCE", "SYSTEM")
              ? IRRELEVANT
              : ddl.createIndex(IndexSpec.Kind.PLAIN, replaces);
      case "DROP INDEX" -> ddl.dropIndex();
      case "DROP DATABASE", "DROP SCHEMA" -> ddl.dropDatabase();
      default -> OTHER_OBJECTS.contains(object) ? IRRELEVANT : unknown(verb + " " + object);
    };
  }

  private static Statement xa(Tokens tokens) {
    String verb = tokens.keyword();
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

  private static Statement unknown(String keywords) {
    return new Statement.Unknown("no statement that Baton knows begins with " + keywords);
  }
}
