package dev.baton.node.mysql.sql;

import dev.baton.node.schema.Index;
import java.util.HashSet;
import java.util.Locale;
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
          TABLESPACE TABLE_CHECKSUM \
          ENCRYPTED ENCRYPTION_KEY_ID PAGE_CHECKSUM PAGE_COMPRESSED PAGE_COMPRESSION_LEVEL TRANSACTIONAL"""
              .split(" ", -1));

  /** These store just the rows that are written to them. */
  private static final Set<String> PLAIN_ENGINES =
      Set.of("innodb", "innobase", "myisam", "memory", "heap", "archive", "rocksdb", "aria");

  private final Tokens tokens;
  private final Clauses clauses = new Clauses();

  ClauseParser(Tokens tokens) {
    this.tokens = tokens;
  }

  Clauses create() {
    elements(false);
    while (tokens.hasNext()) {
      if (!tokens.takeAny(",", ";") && !tokens.take("START", "TRANSACTION")) {
        option(optionName());
      }
    }
    return clauses;
  }

  Clauses alter() {
    while (tokens.hasNext()) {
      if (!tokens.takeAny(",", ";")) {
        clause(optionName());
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
        boolean optional = tokens.takeCondition();
        declare(Optional.of(folded()), optional);
      }
      case "MODIFY" -> {
        tokens.take("COLUMN");
        boolean optional = tokens.takeCondition();
        Token name = tokens.peek();
        declare(Optional.of(name.isName() ? Columns.fold(name.name()) : ""), optional);
      }
      case "CONVERT" -> {
        tokens.expect("TO");
        if (!tokens.takeCharset()) {
          throw new Unreadable("CHARACTER SET is missing");
        }
        clauses.convertTo = Charsets.named(tokens.nameOrString());
        if (tokens.take("COLLATE")) {
          Charsets.namedBy(tokens.nameOrString()).ifPresent(it -> clauses.convertTo = it);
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
          case "CONVERT" -> "a partition was turned into a table";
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
      case "COLLATE" -> Charsets.namedBy(value()).ifPresent(it -> clauses.charset = it);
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

  /** MariaDB prints an engine's own options in quotes. */
  private String optionName() {
    return tokens.peek().isName() && tokens.peekSecond().is("=")
        ? tokens.name().toUpperCase(Locale.ROOT)
        : tokens.keyword();
  }

  private String value() {
    tokens.take("=");
    return tokens.nameOrString();
  }

  private void add() {
    tokens.take("COLUMN");
    boolean optional = tokens.takeCondition();
    if (tokens.peek().is("(")) {
      elements(optional);
    } else {
      element(optional);
    }
  }

  private void elements(boolean optional) {
    tokens.expect("(");
    do {
      element(optional);
    } while (tokens.take(","));
    tokens.expect(")");
  }

  private void element(boolean optional) {
    if (IndexSpec.isNext(tokens)) {
      IndexSpec.read(tokens).ifPresent(clauses.indexes::add);
    } else {
      declare(Optional.empty(), optional);
    }
  }

  private void declare(Optional<String> replaces, boolean optional) {
    ColumnSpec spec =
        ColumnSpec.read(
            tokens,
            index -> {
              if (optional) {
                throw new Unreadable("an index depends on whether its column exists");
              }
              clauses.indexes.add(index);
            });
    Optional<String> after = Optional.empty();
    if (tokens.take("FIRST")) {
      after = Optional.of(Clauses.FIRST);
    } else if (tokens.take("AFTER")) {
      after = Optional.of(folded());
    }
    clauses.columns.add(new Clauses.Declared(replaces, spec, after, optional));
  }

  private void drop() {
    if (tokens.take("PRIMARY", "KEY")) {
      clauses.droppedIndexes.add(Columns.fold(Index.PRIMARY));
    } else if (tokens.takeAny("INDEX", "KEY")) {
      clauses.droppedIndexes.add(target(clauses.optionalIndexes));
    } else if (tokens.take("CONSTRAINT")) {
      clauses.droppedConstraints.add(target(new HashSet<>()));
    } else if (tokens.take("FOREIGN", "KEY")) {
      tokens.takeCondition();
      tokens.name();
      clauses.dropsForeignKey = true;
    } else if (tokens.take("CHECK")) {
      tokens.name();
    } else {
      tokens.take("COLUMN");
      clauses.droppedColumns.add(target(clauses.optionalColumns));
      tokens.takeAny("RESTRICT", "CASCADE");
    }
  }

  private void rename() {
    if (!tokens.peek().isAny("COLUMN", "INDEX", "KEY")) {
      tokens.skipClause(); // The table's own name is read apart, so that it is never missed.
      return;
    }
    boolean column = tokens.next().is("COLUMN");
    String from = target(column ? clauses.optionalColumns : clauses.optionalIndexes);
    tokens.expect("TO");
    (column ? clauses.renamedColumns : clauses.renamedIndexes).put(from, tokens.name());
  }

  /** The name of what is dropped or renamed, which is added to {@code optional} after IF EXISTS. */
  private String target(Set<String> optional) {
    boolean ifExists = tokens.takeCondition();
    String name = folded();
    if (ifExists) {
      optional.add(name);
    }
    return name;
  }

  private String folded() {
    return Columns.fold(tokens.name());
  }
}
