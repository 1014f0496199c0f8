package dev.baton.node.codec;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.baton.node.mysql.sql.Charsets;
import dev.baton.node.mysql.sql.Condition;
import dev.baton.node.mysql.sql.Condition.Operand;
import dev.baton.node.mysql.sql.Condition.Operator;
import dev.baton.node.schema.Column;
import dev.baton.node.schema.TableDefinition;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.format.DateTimeParseException;
import java.util.HexFormat;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * A row filter for one table, of which Baton knows that it and MySQL decide each row alike.
 * Snapshots and verification have MySQL evaluate it, and the stream uses a {@link RowFilter}.
 */
public final class Filter {
  /** In these, a text is the same after it has been converted to UTF-8 and back. */
  private static final Set<String> CHARSETS = Set.of("", "utf8mb4", "utf8mb3", "latin1", "ascii");

  private static final Pattern DATE =
      Pattern.compile("(\\d{4}-\\d\\d-\\d\\d)(?:[ T](\\d\\d:\\d\\d(?::\\d\\d)?)(\\.\\d{1,6})?)?");

  /** MySQL takes a lower number for the last two digits of a year. */
  private static final BigDecimal LOWEST_YEAR = BigDecimal.valueOf(100);

  /** Beyond, MySQL takes a number for a float. */
  private static final int MOST_DIGITS = 65;

  final TableDefinition table;
  final Condition condition;
  private final Set<Column> columns = new LinkedHashSet<>();
  private final String sql;

  /** Throws {@link IllegalArgumentException}, with a phrase that says why Baton refuses it. */
  public Filter(TableDefinition table, String text) {
    this.table = table;
    this.condition = Condition.parse(text);
    this.sql = sql(condition);
  }

  /** Those that it reads. */
  public Set<Column> columns() {
    return columns;
  }

  /** As a condition for MySQL, under any {@code sql_mode}. */
  public String sql() {
    return sql;
  }

  Column column(String name) {
    Column column =
        table.columns().stream()
            .filter(it -> it.name().equalsIgnoreCase(name))
            .findFirst()
            .orElseThrow(() -> new IllegalArgumentException("the table has no column " + name));
    TypeMapping.unsupported(column)
        .ifPresent(
            why -> {
              throw new IllegalArgumentException(why);
            });
    return column;
  }

  /** A constant as {@link ValueReader#number} gives the column's values. */
  static BigDecimal number(Column column, Operand constant) {
    ValueReader.Kind kind = ValueReader.Kind.of(column);
    if (kind == ValueReader.Kind.DATE && constant instanceof Condition.Text text) {
      return date(column, text.value());
    } else if (kind == ValueReader.Kind.DATE || !(constant instanceof Condition.Numeral numeral)) {
      throw refusal(
          column, kind == ValueReader.Kind.DATE ? "a date in quotes" : "a number without quotes");
    } else if (numeral.value().toPlainString().length() > MOST_DIGITS) {
      throw refusal(column, "a number of at most %d digits".formatted(MOST_DIGITS));
    } else if (kind == ValueReader.Kind.EXACT_NUMBER
        && numeral.value().stripTrailingZeros().scale() > column.scale()) {
      // MySQL rounds it in some comparisons.
      throw refusal(column, "a number with at most %d decimals".formatted(column.scale()));
    } else if (kind == ValueReader.Kind.EXACT_NUMBER
        && overflows(column, numeral.value().toBigInteger())) {
      // In some lists, MySQL takes -1 for 2^64 - 1.
      throw refusal(column, "a number of its sign and at most 64 bits");
    } else if (column.type().equals("year") && numeral.value().compareTo(LOWEST_YEAR) < 0) {
      throw refusal(column, "a year of four digits");
    } else {
      return kind == ValueReader.Kind.FLOAT
          ? new BigDecimal(numeral.value().doubleValue())
          : numeral.value();
    }
  }

  private static boolean overflows(Column column, BigInteger number) {
    if (column.type().equals("decimal")) {
      return false;
    }
    return (column.unsigned() || column.type().equals("bit"))
        ? (number.signum() < 0 || number.bitLength() > Long.SIZE)
        : number.bitLength() >= Long.SIZE;
  }

  /** It takes the collation of what it is compared with. */
  static String literal(byte[] utf8) {
    return "_utf8mb4 x'%s'".formatted(HexFormat.of().formatHex(utf8));
  }

  private String sql(Condition node) {
    if (node instanceof Condition.And and) {
      return join(and.parts(), " AND ");
    } else if (node instanceof Condition.Or or) {
      return join(or.parts(), " OR ");
    } else if (node instanceof Condition.Not not) {
      return "(NOT %s)".formatted(sql(not.part()));
    }
    Condition.Comparison comparison = (Condition.Comparison) node;
    Column column = column(comparison.column());
    require(column, comparison.operator());
    return comparison
        .operator()
        .sql(read(column), comparison.operands().stream().map(it -> operand(column, it)).toList());
  }

  private String join(List<Condition> parts, String word) {
    return parts.stream().map(this::sql).collect(Collectors.joining(word, "(", ")"));
  }

  private String read(Column column) {
    columns.add(column);
    return SessionZone.select(table, column);
  }

  private static void require(Column column, Operator operator) {
    ValueReader.Kind kind = ValueReader.Kind.of(column);
    if (operator == Operator.IS_NULL) {
      if (kind == ValueReader.Kind.DATE && !column.nullable()) {
        throw refusal(column, "'0000-00-00', since it is NOT NULL");
      }
    } else if (kind == ValueReader.Kind.OTHER || !CHARSETS.contains(column.charset())) {
      throw new IllegalArgumentException(
          "Baton can't compare %s, which is %s, exactly as MySQL does"
              .formatted(column.name(), (column.type() + " " + column.charset()).strip()));
    } else if (operator == Operator.LIKE && kind != ValueReader.Kind.STRING) {
      throw new IllegalArgumentException(
          "LIKE needs text, which %s is not".formatted(column.name()));
    } else if (!column.labels().isEmpty() && operator != Operator.IN && operator != Operator.LIKE) {
      throw refusal(column, "=, <>, IN or LIKE");
    }
  }

  private String operand(Column column, Operand operand) {
    ValueReader.Kind kind = ValueReader.Kind.of(column);
    if (kind == ValueReader.Kind.STRING) {
      if (!(operand instanceof Condition.Text text)) {
        throw refusal(column, "a text in quotes");
      } else if (!column.charset().isEmpty() && !Charsets.holds(column.charset(), text.value())) {
        throw refusal(column, "a text that %s can hold".formatted(column.charset()));
      } else {
        return literal(text.value().getBytes(UTF_8));
      }
    } else if (operand instanceof Condition.Name name) {
      Column other = column(name.column());
      if (ValueReader.Kind.of(other) != kind) {
        throw refusal(column, "a column of its own kind, which %s is not".formatted(other.name()));
      }
      return read(other);
    }
    BigDecimal unused = number(column, operand);
    return operand instanceof Condition.Numeral numeral
        ? numeral.value().toPlainString()
        : "'%s'".formatted(((Condition.Text) operand).value());
  }

  /** MySQL would round a finer one, or not, depending on the indexes. */
  private static BigDecimal date(Column column, String text) {
    Matcher parts = DATE.matcher(text);
    boolean days = column.type().equals("date");
    if (parts.matches() && text.matches("[-0 :.]+")) {
      return BigDecimal.ZERO;
    } else if (parts.matches()) {
      BigDecimal fraction = new BigDecimal("0" + Objects.toString(parts.group(3), ""));
      try {
        LocalDateTime time =
            LocalDateTime.parse(parts.group(1) + "T" + Objects.toString(parts.group(2), "00:00"));
        if (fraction.stripTrailingZeros().scale() <= column.scale()
            && (!days || time.toLocalTime().equals(LocalTime.MIN))) {
          return fraction.add(BigDecimal.valueOf(ValueReader.digits(time)));
        }
      } catch (DateTimeParseException e) {
        throw refusal(column, "a date that exists");
      }
    }
    throw refusal(
        column,
        days
            ? "a date as '2024-12-31'"
            : "a time as '2024-12-31 23:59:59', with at most %d decimals"
                .formatted(column.scale()));
  }

  private static IllegalArgumentException refusal(Column column, String with) {
    return new IllegalArgumentException("compare %s with %s".formatted(column.name(), with));
  }
}
