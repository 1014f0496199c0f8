package dev.baton.node.codec;

import dev.baton.node.mysql.sql.Condition;
import dev.baton.node.schema.Column;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.ToIntFunction;

/** Evaluates a {@link Filter} on row images. For one thread. */
public final class RowFilter {
  /** In this order, AND is the least of its parts, and OR the greatest. */
  private static final int FALSE = -1;

  private static final int UNKNOWN = 0;
  private static final int TRUE = 1;

  private final Filter filter;
  private final Map<String, String> collations;
  private final Predicate<String> mysql;
  private final ToIntFunction<RowImage> root;

  /**
   * @param collations of its text columns
   * @param mysql tells whether a condition on constants holds
   */
  public RowFilter(Filter filter, Map<String, String> collations, Predicate<String> mysql) {
    this.filter = filter;
    this.collations = collations;
    this.mysql = mysql;
    this.root = compile(filter.condition);
  }

  /** The places of the columns that it reads. */
  public int[] indexes() {
    return filter.columns().stream().mapToInt(filter.table.columns()::indexOf).toArray();
  }

  /** The image must have those columns. */
  public boolean admits(RowImage row) {
    return root.applyAsInt(row) == TRUE;
  }

  private ToIntFunction<RowImage> compile(Condition node) {
    if (node instanceof Condition.And and) {
      return until(FALSE, and.parts().stream().map(this::compile).toList());
    } else if (node instanceof Condition.Or or) {
      return until(TRUE, or.parts().stream().map(this::compile).toList());
    } else if (node instanceof Condition.Not not) {
      ToIntFunction<RowImage> part = compile(not.part());
      return row -> -part.applyAsInt(row);
    }
    Condition.Comparison comparison = (Condition.Comparison) node;
    Column column = filter.column(comparison.column());
    int index = filter.table.columns().indexOf(column);
    if (comparison.operator() == Condition.Operator.IS_NULL) {
      return row -> truth(row.isNull(index));
    }
    ToIntFunction<RowImage> ofValue =
        ValueReader.Kind.of(column) == ValueReader.Kind.STRING
            ? strings(column, comparison)
            : numbers(column, comparison);
    return row -> {
      try {
        return row.isNull(index) ? UNKNOWN : ofValue.applyAsInt(row);
      } catch (BadValue e) {
        throw RowEncoder.refusal(filter.table.id(), column.name(), e);
      }
    };
  }

  /** One part with the {@code decisive} value gives it to the whole. */
  private static ToIntFunction<RowImage> until(int decisive, List<ToIntFunction<RowImage>> parts) {
    return row -> {
      int whole = -decisive;
      for (int i = 0; i < parts.size() && whole != decisive; i++) {
        int part = parts.get(i).applyAsInt(row);
        whole = part == -decisive ? whole : part;
      }
      return whole;
    };
  }

  private ToIntFunction<RowImage> strings(Column column, Condition.Comparison comparison) {
    int index = filter.table.columns().indexOf(column);
    ValueReader reader = reader(column);
    TextComparison test =
        new TextComparison(
            column.charset(), collations.getOrDefault(column.name(), ""), comparison, mysql);
    return row -> truth(test.holds(reader.string(row.body(), row.start(index), row.end(index))));
  }

  private ToIntFunction<RowImage> numbers(Column column, Condition.Comparison comparison) {
    Condition.Operator operator = comparison.operator();
    Function<RowImage, BigDecimal> left = number(column);
    SortedSet<BigDecimal> constants = new TreeSet<>();
    List<ToIntFunction<RowImage>> tests = new ArrayList<>();
    for (Condition.Operand operand : comparison.operands()) {
      if (operand instanceof Condition.Name name) {
        Column other = filter.column(name.column());
        int index = filter.table.columns().indexOf(other);
        Function<RowImage, BigDecimal> right = number(other);
        tests.add(
            row ->
                row.isNull(index)
                    ? UNKNOWN
                    : truth(operator.holds(left.apply(row).compareTo(right.apply(row)))));
      } else {
        constants.add(Filter.number(column, operand));
      }
    }
    if (constants.size() == 1) {
      BigDecimal constant = constants.first();
      tests.add(row -> truth(operator.holds(left.apply(row).compareTo(constant))));
    } else {
      tests.add(row -> truth(constants.contains(left.apply(row))));
    }
    return until(TRUE, tests);
  }

  private Function<RowImage, BigDecimal> number(Column column) {
    int index = filter.table.columns().indexOf(column);
    ValueReader reader = reader(column);
    return row -> reader.number(row.body(), row.start(index), row.end(index));
  }

  private ValueReader reader(Column column) {
    return new ValueReader(column, RowEncoder.encoderFor(filter.table, column, DateRange.CLASSIC));
  }

  private static int truth(boolean holds) {
    return holds ? TRUE : FALSE;
  }
}
