package dev.baton.node.schema;

import dev.baton.coordinator.ledger.TableId;
import dev.baton.node.schema.Tokens.Unreadable;
import java.util.ArrayList;
import java.util.List;

/**
 * Reads the rest of one table statement, after its leading keywords. The names come from the
 * tokens, so they are found even in syntax that is newer than the grammar.
 */
final class TableDdl {
  private final String defaultDatabase;
  private final Tokens tokens;
  private final List<TableChange> changes = new ArrayList<>();

  TableDdl(String defaultDatabase, Tokens tokens) {
    this.defaultDatabase = defaultDatabase;
    this.tokens = tokens;
  }

  Statement create() {
    boolean ifNotExists = tokens.peek().is("IF");
    skipCondition();
    TableId table = table();
    changes.add(
        tokens.take("LIKE")
            ? new TableChange.CreateLike(table, table(), ifNotExists)
            : new TableChange.Create(table, ifNotExists, Clauses.UNREADABLE));
    boolean opensTransaction = false;
    while (tokens.hasNext()) {
      Token token = tokens.next();
      opensTransaction |= token.is("START") && tokens.take("TRANSACTION") && !tokens.hasNext();
    }
    return schema(opensTransaction);
  }

  Statement alter() {
    TableId table = table();
    changes.add(new TableChange.Alter(table, Clauses.UNREADABLE));
    // RENAME, WITH and TABLE are reserved: bare, they can be names only after a dot.
    while (tokens.hasNext()) {
      Token token = tokens.next();
      if (token.is(".")) {
        tokens.next();
      } else if (token.is("WITH") && tokens.take("TABLE")) {
        changes.add(new TableChange.Rewritten(table(), "a partition was exchanged"));
      } else if (token.is("RENAME") && !takeAny("COLUMN", "INDEX", "KEY")) {
        takeAny("TO", "AS", "=");
        changes.add(new TableChange.Rename(table, table()));
      }
    }
    return AlterGrammar.isHarmless(tokens) ? new Statement.Irrelevant() : schema(false);
  }

  Statement drop() {
    skipCondition();
    do {
      changes.add(new TableChange.Drop(table()));
    } while (tokens.take(","));
    takeAny("RESTRICT", "CASCADE");
    expectEnd();
    return schema(false);
  }

  Statement rename() {
    do {
      TableId from = table();
      tokens.expect("TO");
      changes.add(new TableChange.Rename(from, table()));
    } while (tokens.take(","));
    expectEnd();
    return schema(false);
  }

  Statement index() {
    while (tokens.hasNext() && !tokens.peek().is("ON")) {
      tokens.next();
    }
    tokens.expect("ON");
    changes.add(new TableChange.Alter(table(), Clauses.UNREADABLE));
    return schema(false);
  }

  Statement truncate() {
    tokens.take("TABLE");
    TableId table = table();
    expectEnd();
    return new Statement.Schema(List.of(new TableChange.Truncate(table)), false);
  }

  Statement dropDatabase() {
    skipCondition();
    String database = tokens.name();
    expectEnd();
    return new Statement.Schema(List.of(new TableChange.DropDatabase(database)), false);
  }

  private TableId table() {
    tokens.take("."); // An old spelling of the default database.
    String first = tokens.name();
    if (tokens.take(".")) {
      return new TableId(first, tokens.name());
    }
    if (defaultDatabase.isEmpty()) {
      throw new Unreadable("a table is named without its database");
    }
    return new TableId(defaultDatabase, first);
  }

  private void skipCondition() {
    if (tokens.take("IF")) {
      tokens.take("NOT");
      tokens.expect("EXISTS");
    }
  }

  private boolean takeAny(String... words) {
    for (String word : words) {
      if (tokens.take(word)) {
        return true;
      }
    }
    return false;
  }

  private void expectEnd() {
    tokens.take(";");
    if (tokens.hasNext()) {
      throw new Unreadable("more follows its last name");
    }
  }

  private Statement schema(boolean opensTransaction) {
    return new Statement.Schema(List.copyOf(changes), opensTransaction);
  }
}
