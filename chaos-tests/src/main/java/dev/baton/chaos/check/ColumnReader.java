package dev.baton.chaos.check;

import dev.baton.chaos.stack.ClickHouse;
import dev.baton.chaos.stack.MySql;
import java.math.BigDecimal;
import java.time.YearMonth;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads one column from both servers as text that is equal exactly when the values are. */
final class ColumnReader {
  private final SourceColumn column;
  private final SourceColumn.Kind kind;

  /** For a date: the earliest and the latest that the target keeps, and the start of 1970. */
  private final List<String> dates;

  ColumnReader(SourceColumn column, ClickHouse target) {
    this.column = column;
    kind = column.kind();
    dates =
        switch (kind) {
          case DATE -> convert(target, "toDate32('%s')", "0001-01-01", "9999-12-31", "1970-01-01");
          case DATETIME ->
              convert(
                  target,
                  "toDateTime64('%s', " + column.precision() + ", 'UTC')",
                  "0001-01-01 00:00:00",
                  "9999-12-31 23:59:59.999999",
                  "1970-01-01 00:00:00");
          default -> List.of();
        };
  }

  private static List<String> convert(ClickHouse target, String call, String... texts) {
    List<String> calls = List.of(texts).stream().map(call::formatted).toList();
    return target.rows("SELECT " + String.join(", ", calls)).get(0);
  }

  String sourceExpression() {
    String value =
        switch (kind) {
          case INTEGER, DECIMAL -> "%s + 0";
          case BIT -> "CAST(%s AS UNSIGNED)";
          // MySQL prints only six digits of a FLOAT.
          case FLOAT -> "%s * 1e0";
          case DATE, DATETIME, BYTES -> "%s";
          case TEXT -> "CONVERT(%s USING utf8mb4)";
          case SPATIAL -> "SUBSTRING(CAST(%s AS BINARY), 5)";
        };
    String expression = value.formatted(MySql.quote(column.name()));
    // A cast would cut a double's text to 22 characters, and with it the last digit of some.
    return kind == SourceColumn.Kind.FLOAT ? expression : "CAST(" + expression + " AS BINARY)";
  }

  String targetExpression() {
    String name = ClickHouse.quote(column.name());
    return kind == SourceColumn.Kind.FLOAT ? "toFloat64(" + name + ")" : name;
  }

  @Nullable String fromSource(String text) {
    return dates.isEmpty() ? fromTarget(text) : adjustDate(text);
  }

  String fromTarget(String text) {
    return switch (kind) {
      case DECIMAL -> new BigDecimal(text).stripTrailingZeros().toPlainString();
      case FLOAT -> text.matches("-?(inf|nan)") ? text : Double.valueOf(text).toString();
      default -> text;
    };
  }

  private @Nullable String adjustDate(String text) {
    int year = Integer.parseInt(text, 0, 4, 10);
    int month = Integer.parseInt(text, 5, 7, 10);
    int day = Integer.parseInt(text, 8, 10, 10);
    if (month == 0 || !YearMonth.of(year, month).isValidDay(day)) {
      return column.nullable() ? null : dates.get(2);
    }
    if (text.compareTo(dates.get(0)) < 0) {
      return dates.get(0);
    }
    return text.compareTo(dates.get(1)) > 0 ? dates.get(1) : text;
  }
}
