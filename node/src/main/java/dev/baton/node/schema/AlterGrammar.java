package dev.baton.node.schema;

import io.debezium.ddl.parser.mysql.generated.MySqlLexer;
import io.debezium.ddl.parser.mysql.generated.MySqlParser;
import io.debezium.ddl.parser.mysql.generated.MySqlParser.AlterListContext;
import io.debezium.ddl.parser.mysql.generated.MySqlParser.AlterListItemContext;
import io.debezium.ddl.parser.mysql.generated.MySqlParser.AlterPartitionContext;
import io.debezium.ddl.parser.mysql.generated.MySqlParser.AlterTableActionsContext;
import io.debezium.ddl.parser.mysql.generated.MySqlParser.AlterTableContext;
import io.debezium.ddl.parser.mysql.generated.MySqlParser.CreateTableOptionContext;
import io.debezium.ddl.parser.mysql.generated.MySqlParser.TableConstraintDefContext;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import org.antlr.v4.runtime.BailErrorStrategy;
import org.antlr.v4.runtime.BaseErrorListener;
import org.antlr.v4.runtime.CharStreams;
import org.antlr.v4.runtime.CommonTokenStream;
import org.antlr.v4.runtime.RecognitionException;
import org.antlr.v4.runtime.Recognizer;
import org.antlr.v4.runtime.misc.ParseCancellationException;

/** Reads the clauses of an ALTER TABLE with Debezium's MySQL grammar, which loads on first use. */
final class AlterGrammar {
  /** Listed, since the grammar takes any two words for an option, IMPORT TABLESPACE included. */
  private static final Set<String> HARMLESS_OPTIONS =
      Set.of(
          "AUTOEXTEND_SIZE",
          "AUTO_INCREMENT",
          "AVG_ROW_LENGTH",
          "CHECKSUM",
          "COMMENT",
          "COMPRESSION",
          "DELAY_KEY_WRITE",
          "ENCRYPTION",
          "KEY_BLOCK_SIZE",
          "MAX_ROWS",
          "MIN_ROWS",
          "PACK_KEYS",
          "ROW_FORMAT",
          "STATS_AUTO_RECALC",
          "STATS_PERSISTENT",
          "STATS_SAMPLE_PAGES",
          "TABLESPACE");

  private AlterGrammar() {}

  /** Whether every clause is known to leave the columns, the key and the rows as they are. */
  static boolean isHarmless(Tokens statement) {
    String withStrings = statement.plainText(false);
    String withNames = statement.plainText(true);
    return parse(withStrings)
        .or(() -> withNames.equals(withStrings) ? Optional.empty() : parse(withNames))
        .filter(alter -> alter.alterTableActions() == null || isHarmless(alter.alterTableActions()))
        .isPresent();
  }

  private static boolean isHarmless(AlterTableActionsContext actions) {
    if (actions.partitionClause() != null || actions.removePartitioning() != null) {
      return false;
    }
    if (actions.standaloneAlterCommands() != null) {
      AlterPartitionContext partition = actions.standaloneAlterCommands().alterPartition();
      return partition != null
          && (partition.ANALYZE_SYMBOL() != null
              || partition.OPTIMIZE_SYMBOL() != null
              || partition.REBUILD_SYMBOL() != null);
    }
    if (actions.alterCommandList() == null) {
      return false;
    }
    AlterListContext list = actions.alterCommandList().alterList();
    return list == null
        || (list.alterListItem().stream().allMatch(AlterGrammar::isHarmless)
            && list.createTableOptionsSpaceSeparated().stream()
                .flatMap(options -> options.createTableOption().stream())
                .allMatch(AlterGrammar::isHarmless));
  }

  private static boolean isHarmless(AlterListItemContext clause) {
    return switch (clause.getStart().getType()) {
      case MySqlLexer.ADD_SYMBOL -> {
        TableConstraintDefContext constraint = clause.tableConstraintDef();
        yield constraint != null
            && constraint.PRIMARY_SYMBOL() == null
            && constraint.UNIQUE_SYMBOL() == null;
      }
      // DROP INDEX and DROP CONSTRAINT don't say whether they name the key.
      case MySqlLexer.DROP_SYMBOL ->
          clause.FOREIGN_SYMBOL() != null || clause.CHECK_SYMBOL() != null;
      case MySqlLexer.RENAME_SYMBOL -> clause.keyOrIndex() != null;
      // ALTER sets a default, visibility or enforcement.
      case MySqlLexer.ALTER_SYMBOL,
          MySqlLexer.DISABLE_SYMBOL,
          MySqlLexer.ENABLE_SYMBOL,
          MySqlLexer.FORCE_SYMBOL,
          MySqlLexer.ORDER_SYMBOL ->
          true;
      default -> false;
    };
  }

  /** Another engine may drop the rows. */
  private static boolean isHarmless(CreateTableOptionContext option) {
    if (option.engineRef() != null) {
      return option.engineRef().getText().matches("(?i)[`']?InnoDB[`']?");
    }
    return option.defaultCharset() != null
        || option.defaultCollation() != null
        || HARMLESS_OPTIONS.contains(option.getStart().getText().toUpperCase(Locale.ROOT));
  }

  /** Empty unless the grammar takes the whole text. */
  private static Optional<AlterTableContext> parse(String sql) {
    MySqlLexer lexer = new MySqlLexer(CharStreams.fromString(sql));
    MySqlParser parser = new MySqlParser(new CommonTokenStream(lexer));
    lexer.serverVersion = parser.serverVersion;
    lexer.removeErrorListeners();
    lexer.addErrorListener(new Bail());
    parser.removeErrorListeners();
    parser.setErrorHandler(new BailErrorStrategy());
    try {
      AlterTableContext alter = parser.alterStatement().alterTable();
      if (parser.getCurrentToken().getType() == MySqlLexer.SEMICOLON_SYMBOL) {
        parser.getTokenStream().consume();
      }
      boolean whole = parser.getCurrentToken().getType() == Recognizer.EOF;
      return whole ? Optional.ofNullable(alter) : Optional.empty();
    } catch (ParseCancellationException | StackOverflowError e) {
      return Optional.empty();
    }
  }

  /** Left alone, the lexer drops what it can't read. */
  private static final class Bail extends BaseErrorListener {
    @Override
    public void syntaxError(
        Recognizer<?, ?> recognizer,
        Object symbol,
        int line,
        int column,
        String message,
        RecognitionException cause) {
      throw new ParseCancellationException(message, cause);
    }
  }
}
