package dev.baton.node.batch;

import dev.baton.node.schema.Session;
import dev.baton.node.schema.Statement;
import dev.baton.node.schema.Statements;
import dev.baton.node.source.BinlogEvent;
import dev.baton.node.source.QuerySession;
import dev.baton.node.types.Texts;

/** Reads a QUERY event as the session that sent it meant it. */
final class Queries {
  private Queries() {}

  static Statement classify(BinlogEvent.Query query) {
    if (query.sql().equals("BEGIN")) {
      return new Statement.Begin();
    }
    QuerySession logged = query.session();
    boolean printed = Statements.isPrinted(query.sql());
    Session session =
        new Session(
            logged.sqlMode(),
            logged.explicitDefaults(),
            printed ? "utf8mb4" : Texts.charset(logged.clientCollation()),
            printed ? "utf8mb4" : Texts.charset(logged.connectionCollation()));
    return Statements.classify(query.database(), text(query), session);
  }

  static String text(BinlogEvent.Query query) {
    return Statements.isPrinted(query.sql())
        ? query.sql()
        : Texts.decode(query.bytes(), Texts.charset(query.session().clientCollation()))
            .orElse(query.sql());
  }
}
