package dev.baton.node.mysql.sql;

import dev.baton.node.schema.Index;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Reads what follows the table's name. It knows every clause, and refuses any other. */
final class ClauseParser {
  /** Each takes one value, and leaves columns and rows alone. */
  private static final Set<String> OPTIONS =
      Set.of(
          """
          ALGORITHM AUTOEXTEND_SIZE AUTO_INCREMENT AVG_ROW_LENGTH CHECKSUM COMPRESSION \
          CONNECTION DELAY_KEY_WRITE ENCRYPTION ENGINE_ATTRIBUTE INSERT_METHOD KEY_BLOCK_SIZE LOCK \
          MAX_ROWS MIN_ROWS PACK_KEYS PASSWORD ROW_FORMAT SECONDARY_ENGINE \
          SECONDARY_ENGINE_ATTRIBUTE STATS_AUTO_RECALC STATS_PERSISTENT STATS_SAMPLE_PAGES STORAGE \
          TABLESPACE TABLE_CHECKSUM"""
              .split(" ", -1));

  /** These store just the rows that are written to them. */
  private static final Set<String> PLAIN_ENGINES =
      Set.of("innodb", "innobase", "myisam", "memory", "heap", "archive", "rocksdb");

  private final Tokens tokens;
  private final Clauses clauses = new Clauses();

  ClauseParser(Tokens tokens) {
    this.tokens = tokens;
  }

  Clauses create() {
    elements();
    while (tokens.hasNext()) {
      if (!tokens.takeAny(",", ";") && !tokens.take("START", "TRANSACTION")) {
        option(tokens.keyword());
      }
    }
    return clauses;
  }

  Clauses alter() {
    while (tokens.hasNext()) {
      if (!tokens.takeAny(",", ";")) {
        clause(tokens.keyword());
      }
    }
    return clauses;
  }

  private void clause(String word) {
    if (tokens.peek().is("PARTITION") && !tokens.peekSecond().is("BY")) {
      partitions(word);
      return;
    }
    switch (word) {
      case "ADD" -> add();
      case "DROP" -> drop();
      case "RENAME" -> rename();
      case "CHANGE" -> {
        tokens.take("COLUMN");
        declare(Optional.of(folded()));
      }
      case "MODIFY" -> {
        tokens.take("COLUMN");
        Token name = tokens.peek();
        declare(Optional.of(name.isName() ? Columns.fold(name.name()) : ""));
      }
      case "CONVERT" -> {
        tokens.expect("TO");
        if (!tokens.takeCharset()) {
          throw new Unreadable("CHARACTER SET is missing");
        }
        clauses.convertTo = Charsets.named(tokens.nameOrString());
        if (tokens.take("COLLATE")) {
          clauses.convertTo = Charsets.ofCollation(tokens.nameOrString());
        }
      }
      case "IMPORT", "DISCARD" -> partitions(word);
      // The rest of the list belongs to it.
      case "ORDER" -> tokens.skipRest();
      // ALTER sets a default, visibility or enforcement.
      case "ALTER" -> tokens.skipClause();
      case "DISABLE", "ENABLE", "WITH", "WITHOUT", "REMOVE", "UPGRADE" -> tokens.next();
      case "FORCE", "SECONDARY_LOAD", "SECONDARY_UNLOAD" -> {}
      default -> option(word);
    }
  }

  /** Such an operation is the last thing in its statement. */
  private void partitions(String verb) {
    boolean lists = false;
    while (tokens.hasNext()) {
      lists |= tokens.next().is("VALUES") && tokens.take("IN");
    }
    clauses.rewritten =
        switch (verb) {
          case "DROP" -> "a partition was dropped";
          case "TRUNCATE" -> "a partition was emptied";
          case "EXCHANGE" -> TableDdl.EXCHANGED;
          case "IMPORT" -> "a tablespace was imported";
          case "DISCARD" -> "a tablespace was discarded";
          // MySQL deletes the rows whose values the new lists lack.
          case "REORGANIZE" -> lists ? "its list partitions were reorganized" : "";
          case "ADD",
              "COALESCE",
              "ANALYZE",
              "CHECK",
              "OPTIMIZE",
              "REBUILD",
              "REPAIR",
              "SECONDARY_LOAD",
              "SECONDARY_UNLOAD" ->
              "";
          default -> throw new Unreadable("an operation on partitions is unknown");
        };
  }

  private void option(String word) {
    switch (word) {
      case "DEFAULT" -> {}
      case "CHARACTER", "CHAR", "CHARSET" -> {
        tokens.take("SET");
        clauses.charset = Charsets.named(value());
      }
      case "COLLATE" -> {
        String charset = Charsets.ofCollation(value());
        clauses.charset = charset.equals(Clauses.DEFAULT_CHARSET) ? clauses.charset : charset;
      }
      case "COMMENT" -> clauses.comment = Optional.of(value());
      case "ENGINE" -> {
        if (!PLAIN_ENGINES.contains(value().toLowerCase(Locale.ROOT))) {
          clauses.rewritten = "its engine may show other rows than those written to it";
        }
      }
      case "UNION" -> {
        tokens.take("=");
        tokens.skipGroup();
        clauses.rewritten = "it merges other tables";
      }
      case "DATA", "INDEX" -> {
        tokens.expect("DIRECTORY");
        value();
      }
      case "PARTITION" -> {
        tokens.expect("BY");
        tokens.skipRest();
      }
      default -> {
        if (!OPTIONS.contains(word)) {
          throw new Unreadable("a clause is unknown");
        }
        value();
      }
    }
  }

  private String value() {
    tokens.take("=");
    return tokens.nameOrString();
  }

  private void add() {
    tokens.take("COLUMN");
    if (tokens.peek().is("(")) {
      elements();
    } else {
      element();
    }
  }

  private void elements() {
    tokens.expect("(");
    do {
      element();
    } while (tokens.take(","));
    tokens.expect(")");
  }

  private void element() {
    if (IndexSpec.isNext(tokens)) {
      IndexSpec.read(tokens).ifPresent(clauses.indexes::add);
    } else {
      declare(Optional.empty());
    }
  }

  private void declare(Optional<String> replaces) {
    ColumnSpec spec = ColumnSpec.read(tokens, clauses.indexes::add);
    Optional<String> after = Optional.empty();
    if (tokens.take("FIRST")) {
      after = Optional.of(Clauses.FIRST);
    } else if (tokens.take("AFTER")) {
      after = Optional.of(folded());
    }
    clauses.columns.add(new Clauses.Declared(replaces, spec, after));
  }

  private void drop() {
    if (tokens.take("PRIMARY", "KEY")) {
      clauses.droppedIndexes.add(Columns.fold(Index.PRIMARY));
    } else if (tokens.takeAny("INDEX", "KEY")) {
      clauses.droppedIndexes.add(folded());
    } else if (tokens.take("CONSTRAINT")) {
      clauses.droppedConstraints.add(folded());
    } else if (tokens.take("FOREIGN", "KEY")) {
      tokens.name();
      clauses.dropsForeignKey = true;
    } else if (tokens.take("CHECK")) {
      tokens.name();
    } else {
      tokens.take("COLUMN");
      clauses.droppedColumns.add(folded());
      tokens.takeAny("RESTRICT", "CASCADE");
    }
  }

  private void rename() {
    if (!tokens.peek().isAny("COLUMN", "INDEX", "KEY")) {
      tokens.skipClause(); // The table's own name is read apart, so that it is never missed.
      return;
    }
    Map<String, String> names =
        tokens.next().is("COLUMN") ? clauses.renamedColumns : clauses.renamedIndexes;
    String from = folded();
    tokens.expect("TO");
    names.put(from, tokens.name());
  }

  private String folded() {
    return Columns.fold(tokens.name());
  }
}
