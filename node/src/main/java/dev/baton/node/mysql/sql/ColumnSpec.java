package dev.baton.node.mysql.sql;

import dev.baton.node.schema.Index;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;

/**
 * A column as a statement declares it.
 *
 * @param nullable unless it turns out to be in the primary key
 * @param initial its DEFAULT
 * @param expression for a generated column, the names in its expression
 */
record ColumnSpec(
    String name,
    DataType type,
    boolean nullable,
    Optional<Literal> initial,
    boolean autoIncrement,
    Optional<Set<String>> expression,
    String comment) {

  /** Reads from the name to the last attribute, and hands on the indexes that these ask for. */
  static ColumnSpec read(Tokens tokens, Consumer<IndexSpec> indexes) {
    return new Reader(tokens).read(indexes);
  }

  private static final class Reader {
    private final Tokens tokens;
    private final String name;
    private DataType type;
    private Optional<Boolean> nullable = Optional.empty();
    private Optional<Literal> initial = Optional.empty();
    private Optional<Set<String>> expression = Optional.empty();
    private String comment = "";
    private boolean autoIncrement;
    private boolean primary;
    private boolean unique;

    Reader(Tokens tokens) {
      this.tokens = tokens;
      this.name = tokens.name();
      if (tokens.peek().is("SERIAL")) {
        serial();
      }
      this.type = DataTypes.read(tokens);
    }

    ColumnSpec read(Consumer<IndexSpec> indexes) {
      while (tokens.hasNext()
          && !tokens.peek().isAny(",", ")", ";", "FIRST", "AFTER", "PARTITION", "REMOVE")) {
        attribute(tokens.keyword());
      }
      if (primary) {
        indexes.accept(new IndexSpec(Index.PRIMARY, IndexSpec.Kind.UNIQUE, List.of(name)));
      }
      if (unique) {
        indexes.accept(new IndexSpec("", IndexSpec.Kind.UNIQUE, List.of(name)));
      }
      boolean oldTimestamp =
          type.name().equals("timestamp")
              && !tokens.session().explicitDefaults()
              && expression.isEmpty();
      return new ColumnSpec(
          name, type, nullable.orElse(!oldTimestamp), initial, autoIncrement, expression, comment);
    }

    private void attribute(String word) {
      switch (word) {
        case "NULL" -> nullable = Optional.of(true);
        case "NOT" -> {
          if (!tokens.takeAny("SECONDARY", "ENFORCED")) {
            tokens.expect("NULL");
            nullable = Optional.of(false);
          }
        }
        case "DEFAULT" -> initial = Optional.of(initial());
        case "ON" -> {
          tokens.expect("UPDATE");
          Literals.read(tokens);
        }
        case "AUTO_INCREMENT" -> {
          autoIncrement = true;
          nullable = Optional.of(false);
        }
        case "SERIAL" -> {
          tokens.expect("DEFAULT", "VALUE");
          serial();
        }
        case "PRIMARY", "KEY" -> {
          tokens.take("KEY");
          primary = true;
        }
        case "UNIQUE" -> {
          tokens.take("KEY");
          unique = true;
        }
        case "COLLATE" -> type = Charsets.namedBy(tokens.nameOrString()).map(type::in).orElse(type);
        case "COMPRESSED" -> DataTypes.skipMethod(tokens);
        case "AS" -> expression = Optional.of(Expressions.names(tokens));
        case "CONSTRAINT" -> {
          if (!tokens.peek().is("CHECK")) {
            tokens.name();
          }
        }
        case "CHECK" -> tokens.skipGroup();
        case "REFERENCES" -> IndexSpec.skipReference(tokens);
        case "COMMENT" -> comment = tokens.nameOrString();
        case "COLUMN_FORMAT",
            "STORAGE",
            "SRID",
            "REF_SYSTEM_ID",
            "ENGINE_ATTRIBUTE",
            "SECONDARY_ENGINE_ATTRIBUTE" -> {
          tokens.take("=");
          tokens.next();
        }
        case "GENERATED",
            "ALWAYS",
            "VIRTUAL",
            "STORED",
            "PERSISTENT",
            "VISIBLE",
            "INVISIBLE",
            "ENFORCED" -> {}
        default -> throw new Unreadable("a column's attribute is unknown");
      }
    }

    /** MariaDB takes a function too, and gives a TEXT its default, which is left to a snapshot. */
    private Literal initial() {
      if (!tokens.session().mariaDb()) {
        return Literals.read(tokens);
      }
      if (tokens.peek().isName() && !tokens.peek().isString() && tokens.peekSecond().is("(")) {
        tokens.next();
        tokens.skipGroup();
        return new Literal.Other();
      }
      Literal value = Literals.read(tokens);
      boolean odd =
          value instanceof Literal.Text text
              && (DataType.capacity(type.name()) > 0
                  || (text.value().isEmpty() && tokens.session().emptyIsNull()));
      return odd ? new Literal.Other() : value;
    }

    private void serial() {
      autoIncrement = true;
      unique = true;
      nullable = Optional.of(false);
    }
  }
}
