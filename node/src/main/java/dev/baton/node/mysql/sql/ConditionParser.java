package dev.baton.node.mysql.sql;

import dev.baton.node.mysql.sql.Condition.Operand;
import dev.baton.node.mysql.sql.Condition.Operator;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;

/** Reads a {@link Condition}, with MySQL's precedence and its default quoting. */
final class ConditionParser {
  private static final int DEEPEST = 100;
  private static final String KNOWN =
      "A filter has columns, numbers, texts, comparisons, IN, BETWEEN, LIKE, IS NULL, AND, OR and NOT";

  private final Tokens tokens;

  ConditionParser(String text) {
    this.tokens = new Tokens(text, SessionVariables.DEFAULT);
  }

  Condition whole() {
    Condition condition = or(0);
    if (tokens.hasNext()) {
      throw unexpected();
    }
    return condition;
  }

  private Condition or(int depth) {
    List<Condition> parts = new ArrayList<>();
    do {
      parts.add(and(depth));
    } while (tokens.take("OR"));
    return parts.size() == 1 ? parts.get(0) : new Condition.Or(parts);
  }

  private Condition and(int depth) {
    List<Condition> parts = new ArrayList<>();
    do {
      parts.add(factor(depth));
    } while (tokens.take("AND"));
    return parts.size() == 1 ? parts.get(0) : new Condition.And(parts);
  }

  private Condition factor(int depth) {
    if (depth > DEEPEST) {
      throw new Unreadable("it is nested more than %d deep".formatted(DEEPEST));
    } else if (tokens.take("NOT")) {
      return new Condition.Not(factor(depth + 1));
    } else if (!tokens.take("(")) {
      return predicate(operand());
    }
    Condition inner = or(depth + 1);
    expect(")");
    return inner;
  }

  private Condition predicate(Operand left) {
    if (tokens.take("IS")) {
      boolean negated = tokens.take("NOT");
      expect("NULL");
      return negatedIf(negated, compare(left, Operator.IS_NULL, List.of()));
    }
    boolean negated = tokens.take("NOT");
    if (tokens.take("IN")) {
      return negatedIf(negated, compare(left, Operator.IN, tokens.list(this::operand)));
    } else if (tokens.take("LIKE")) {
      return negatedIf(negated, compare(left, Operator.LIKE, List.of(operand())));
    } else if (tokens.take("BETWEEN")) {
      Condition lower = compare(left, Operator.AT_LEAST, List.of(operand()));
      expect("AND");
      return negatedIf(
          negated,
          new Condition.And(List.of(lower, compare(left, Operator.AT_MOST, List.of(operand())))));
    } else if (negated) {
      throw unexpected();
    }
    return comparison(left);
  }

  private Condition comparison(Operand left) {
    if (tokens.take("<", "=", ">")) {
      Condition isNull = compare(left, Operator.IS_NULL, List.of());
      if (tokens.take("NULL")) {
        return isNull;
      }
      Operand right = operand();
      if (right instanceof Condition.Name) {
        throw new Unreadable("<=> can't compare two columns here. Use = and IS NULL");
      }
      return new Condition.And(
          List.of(new Condition.Not(isNull), compare(left, Operator.IN, List.of(right))));
    } else if (tokens.take("<", ">") || tokens.take("!", "=")) {
      return new Condition.Not(compare(left, Operator.IN, List.of(operand())));
    }
    Operator operator;
    if (tokens.take("<")) {
      operator = tokens.take("=") ? Operator.AT_MOST : Operator.LESS;
    } else if (tokens.take(">")) {
      operator = tokens.take("=") ? Operator.AT_LEAST : Operator.GREATER;
    } else if (tokens.take("=")) {
      operator = Operator.IN;
    } else if (tokens.hasNext() && !tokens.peek().isAny("AND", "OR", ")")) {
      throw unexpected();
    } else {
      return new Condition.Not(
          compare(left, Operator.IN, List.of(new Condition.Numeral(BigDecimal.ZERO))));
    }
    return compare(left, operator, List.of(operand()));
  }

  private static Condition compare(Operand left, Operator operator, List<Operand> operands) {
    if (left instanceof Condition.Name name) {
      return new Condition.Comparison(name.column(), operator, operands);
    } else if (operator != Operator.LIKE
        && operands.size() == 1
        && operands.get(0) instanceof Condition.Name name) {
      return new Condition.Comparison(name.column(), operator.mirrored(), List.of(left));
    }
    throw new Unreadable("a comparison must begin with a column");
  }

  private Operand operand() {
    if (tokens.peek().isString()) {
      return new Condition.Text(tokens.string());
    } else if (tokens.peek().isAny("TRUE", "FALSE")) {
      return new Condition.Numeral(tokens.next().is("TRUE") ? BigDecimal.ONE : BigDecimal.ZERO);
    } else if (tokens.peek().is("NULL")) {
      throw new Unreadable("no value equals NULL. Write IS NULL");
    }
    boolean negative = tokens.take("-");
    BigDecimal number = tokens.number().orElse(null);
    if (number != null) {
      return new Condition.Numeral(negative ? number.negate() : number);
    } else if (negative || !tokens.peek().isName() || tokens.peekSecond().is("(")) {
      throw unexpected();
    }
    return new Condition.Name(tokens.name());
  }

  private static Condition negatedIf(boolean negated, Condition condition) {
    return negated ? new Condition.Not(condition) : condition;
  }

  private void expect(String word) {
    if (!tokens.take(word)) {
      throw unexpected();
    }
  }

  private Unreadable unexpected() {
    return new Unreadable(
        tokens.hasNext()
            ? "Baton can't evaluate %s there. %s".formatted(tokens.peek().text(), KNOWN)
            : "it ends too soon");
  }
}
