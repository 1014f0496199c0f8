package dev.baton.node.mysql.binlog;

import dev.baton.node.codec.Texts;
import dev.baton.node.mysql.ServerVersion;
import dev.baton.node.mysql.sql.SessionVariables;
import dev.baton.node.mysql.sql.Statement;
import dev.baton.node.mysql.sql.Statements;

/** Reads a QUERY event as the session that sent it meant it. */
public final class QueryClassifier {
  private QueryClassifier() {}

  public static Statement classify(BinlogEvent.Query query) {
    if (query.sql().equals("BEGIN")) {
      return new Statement.Begin();
    }
    QuerySession logged = query.session();
    boolean printed = Statements.isPrinted(query.sql());
    SessionVariables session =
        new SessionVariables(
            logged.sqlMode(),
            logged.explicitDefaults(),
            printed ? "utf8mb4" : Texts.charset(logged.clientCollation()),
            printed ? "utf8mb4" : Texts.charset(logged.connectionCollation()),
            dialect(query.version()));
    Statement statement = Statements.classify(query.database(), text(query), session);
    return query.failed() ? Statements.failed(statement) : statement;
  }

  public static String text(BinlogEvent.Query query) {
    return Statements.isPrinted(query.sql())
        ? query.sql()
        : Texts.decode(query.bytes(), Texts.charset(query.session().clientCollation()))
            .orElse(query.sql());
  }

  private static SessionVariables.Dialect dialect(ServerVersion version) {
    if (version.mariaDb()) {
      return SessionVariables.Dialect.MARIADB;
    }
    return version.isMySqlFrom(80_021)
        ? SessionVariables.Dialect.MYSQL
        : SessionVariables.Dialect.OLD_MYSQL;
  }
}
