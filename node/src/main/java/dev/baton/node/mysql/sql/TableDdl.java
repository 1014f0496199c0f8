package dev.baton.node.mysql.sql;

import dev.baton.coordinator.table.TableId;
import dev.baton.node.schema.TableChange;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import java.util.function.Supplier;

/**
 * Reads the rest of one table statement, after its leading keywords. Names are found apart from
 * clauses, so that a table is known to have changed even in syntax that is newer than this code.
 */
final class TableDdl {
  static final String EXCHANGED = "a partition was exchanged";

  private final String defaultDatabase;
  private final Tokens tokens;
  private final List<TableChange> changes = new ArrayList<>();

  TableDdl(String defaultDatabase, Tokens tokens) {
    this.defaultDatabase = defaultDatabase;
    this.tokens = tokens;
  }

  /**
   * Reads a CREATE TABLE.
   *
   * @param printed whether it has the layout that MySQL gives one that it writes itself
   */
  Statement create(boolean printed) {
    boolean ifNotExists = tokens.take("IF", "NOT", "EXISTS");
    TableId table = table();

    if (tokens.take("LIKE") || tokens.take("(", "LIKE")) {
      changes.add(new TableChange.CreateLike(table, table(), ifNotExists));
      return schema(false);
    }
    Tokens rest = tokens.fork();
    Clauses clauses = orUnreadable(new ClauseParser(tokens)::create);
    boolean opensTransaction = false;
    boolean selects = false;
    // For such an engine, nothing marks the CREATE that MySQL prints for a SELECT.
    boolean nonAtomic = tokens.session().dialect() != SessionVariables.Dialect.MYSQL;
    try {
      while (rest.hasNext()) {
        Token token = nextKeyword(rest);
        opensTransaction |= token.is("START") && rest.take("TRANSACTION") && !rest.hasNext();
        nonAtomic |= token.is("ENGINE") && rest.take("=") && !rest.peek().is("InnoDB");
        selects |= token.isAny("SELECT", "TABLE") || (token.is("VALUES") && rest.take("ROW"));
      }
    } catch (Unreadable e) {
      selects = true;
    }
    boolean doubtful = selects || (printed && mayBeMisprinted(clauses));
    changes.add(
        new TableChange.Create(
            table,
            ifNotExists,
            doubtful ? Clauses.UNREADABLE : clauses,
            selects || opensTransaction || (printed && nonAtomic)));
    rewritten(table, selects ? "a statement filled it, and logged no rows" : clauses.rewritten);
    return schema(opensTransaction);
  }

  /** MySQL prints labels in utf8mb3, and with backslash escapes whatever the session's mode. */
  private boolean mayBeMisprinted(Clauses clauses) {
    Predicate<String> doubtful =
        label ->
            label.contains("?") || (label.contains("\\") && !tokens.session().backslashEscapes());
    return clauses.columns.stream()
        .flatMap(declared -> declared.spec().type().labels().stream())
        .anyMatch(label -> label instanceof Literal.Text text && doubtful.test(text.value()));
  }

  /** With IGNORE, MariaDB deletes the rows that a new unique key or a constraint refuses. */
  Statement alter(boolean ignores) {
    tokens.takeCondition();
    TableId table = table();
    Tokens rest = tokens.fork();
    Clauses clauses = orUnreadable(new ClauseParser(tokens)::alter);
    if (!clauses.changeNoDefinition()) {
      changes.add(new TableChange.Alter(table, clauses));
    }
    rewritten(table, ignores ? "ALTER IGNORE may have removed rows" : clauses.rewritten);
    TableId renamed = table;
    try {
      while (rest.hasNext()) {
        Token token = nextKeyword(rest);
        if (token.is("WITH") && rest.take("TABLE")) {
          TableId other = rest.table(defaultDatabase);
          rewritten(other, EXCHANGED);
          changes.add(new TableChange.MovesRows(table, other));
        } else if (token.isAny("TO", "CONVERT") && rest.take("TABLE")) {
          // MariaDB turns a partition into a table, or a table into a partition.
          TableId other = rest.table(defaultDatabase);
          changes.add(new TableChange.Alter(other, Clauses.UNREADABLE));
          changes.add(new TableChange.MovesRows(table, other));
        } else if (token.is("RENAME") && !rest.takeAny("COLUMN", "INDEX", "KEY")) {
          rest.takeAny("TO", "AS", "=");
          renamed = rest.table(defaultDatabase.isEmpty() ? table.database() : defaultDatabase);
        }
      }
    } catch (Unreadable e) {
      changes.add(0, new TableChange.Alter(table, Clauses.UNREADABLE));
      changes.subList(1, changes.size()).removeIf(TableChange.Alter.class::isInstance);
    }
    if (!renamed.equals(table)) {
      changes.add(new TableChange.Rename(table, renamed));
    }
    return schema(false);
  }

  Statement drop() {
    tokens.take("IF", "EXISTS");
    do {
      changes.add(new TableChange.Drop(table()));
    } while (tokens.take(","));
    tokens.takeAny("RESTRICT", "CASCADE");
    return ended();
  }

  Statement rename() {
    tokens.takeCondition();
    do {
      TableId from = table();
      tokens.expect("TO");
      changes.add(new TableChange.Rename(from, table()));
    } while (tokens.take(","));
    return ended();
  }

  Statement createIndex(IndexSpec.Kind kind, boolean replaces) {
    tokens.take("INDEX");
    boolean optional = tokens.takeCondition();
    return index(
        (name, clauses) -> {
          if (replaces) {
            clauses.dropIndex(name, true);
          }
          clauses.indexes.add(new IndexSpec(name, kind, IndexSpec.parts(tokens), optional));
        });
  }

  Statement dropIndex() {
    boolean optional = tokens.takeCondition();
    return index((name, clauses) -> clauses.dropIndex(name, optional));
  }

  /** An index changes no row, so one whose table can't be made out is passed over. */
  private Statement index(BiConsumer<String, Clauses> rest) {
    try {
      String name = tokens.name();
      while (!tokens.take("ON")) {
        tokens.require();
      }
      TableId table = table();
      Clauses clauses =
          orUnreadable(
              () -> {
                Clauses read = new Clauses();
                rest.accept(name, read);
                return read;
              });
      changes.add(new TableChange.Alter(table, clauses));
      return schema(false);
    } catch (Unreadable e) {
      return new Statement.Irrelevant();
    }
  }

  Statement truncate() {
    tokens.take("TABLE");
    changes.add(new TableChange.Truncate(table()));
    return ended();
  }

  Statement dropDatabase() {
    tokens.take("IF", "EXISTS");
    changes.add(new TableChange.DropDatabase(tokens.name()));
    return ended();
  }

  Statement replaceDatabase() {
    changes.add(new TableChange.DropDatabase(tokens.name()));
    return schema(false);
  }

  private static Clauses orUnreadable(Supplier<Clauses> parser) {
    try {
      return parser.get();
    } catch (Unreadable e) {
      return Clauses.UNREADABLE;
    }
  }

  /** A reserved word can be a bare name only after a dot. */
  private static Token nextKeyword(Tokens tokens) {
    Token token = tokens.next();
    if (token.is(".")) {
      tokens.next();
    }
    return token;
  }

  private void rewritten(TableId table, String why) {
    if (!why.isEmpty()) {
      changes.add(new TableChange.Rewritten(table, why));
    }
  }

  private TableId table() {
    TableId table = tokens.table(defaultDatabase);
    tokens.skipWait();
    return table;
  }

  private Statement ended() {
    tokens.take(";");
    if (tokens.hasNext()) {
      throw new Unreadable("more follows its last name");
    }
    return schema(false);
  }

  private Statement schema(boolean opensTransaction) {
    return changes.isEmpty()
        ? new Statement.Irrelevant()
        : new Statement.Schema(List.copyOf(changes), opensTransaction);
  }
}
