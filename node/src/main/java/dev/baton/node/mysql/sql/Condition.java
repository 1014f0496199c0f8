package dev.baton.node.mysql.sql;

import java.math.BigDecimal;
import java.util.List;

/** A row filter, in few kinds of node. Like SQL, each is true, false or unknown for a row. */
public sealed interface Condition {
  /** Throws {@link IllegalArgumentException}, with a phrase that says what it can't read. */
  static Condition parse(String text) {
    try {
      return new ConditionParser(text).whole();
    } catch (Unreadable e) {
      throw new IllegalArgumentException(e.getMessage(), e);
    }
  }

  record And(List<Condition> parts) implements Condition {}

  record Or(List<Condition> parts) implements Condition {}

  record Not(Condition part) implements Condition {}

  /** Only {@code IN} has several operands, and {@code IS NULL} has none. */
  record Comparison(String column, Operator operator, List<Operand> operands)
      implements Condition {}

  /** How a column is compared. */
  enum Operator {
    IN("IN"),
    LESS("<"),
    AT_MOST("<="),
    GREATER(">"),
    AT_LEAST(">="),
    LIKE("LIKE"),
    IS_NULL("IS NULL");

    private final String sql;

    Operator(String sql) {
      this.sql = sql;
    }

    /** Whether it holds of a value that is below, at or above an operand. */
    public boolean holds(int order) {
      return switch (this) {
        case LESS -> order < 0;
        case AT_MOST -> order <= 0;
        case GREATER -> order > 0;
        case AT_LEAST -> order >= 0;
        default -> order == 0;
      };
    }

    Operator mirrored() {
      return switch (this) {
        case LESS -> GREATER;
        case AT_MOST -> AT_LEAST;
        case GREATER -> LESS;
        case AT_LEAST -> AT_MOST;
        default -> this;
      };
    }

    /** MySQL's text. The escape is named, since some modes have none. */
    public String sql(String value, List<String> operands) {
      String list = String.join(", ", operands);
      return "(%s %s %s)"
          .formatted(
              value,
              sql,
              this == IN
                  ? "(" + list + ")"
                  : this == LIKE ? list + " ESCAPE _utf8mb4 x'5c'" : list);
    }
  }

  /** What a column is compared with. */
  sealed interface Operand {}

  record Name(String column) implements Operand {}

  record Numeral(BigDecimal value) implements Operand {}

  record Text(String value) implements Operand {}
}
