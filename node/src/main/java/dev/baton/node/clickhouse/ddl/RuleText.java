package dev.baton.node.clickhouse.ddl;

import com.google.common.collect.Sets;
import dev.baton.coordinator.problem.Code;
import dev.baton.coordinator.problem.Problem;
import dev.baton.coordinator.problem.ProblemException;
import dev.baton.node.clickhouse.Fault;
import dev.baton.node.clickhouse.Sql;
import dev.baton.node.clickhouse.SqlClient;
import dev.baton.node.codec.TypeMapping;
import dev.baton.node.config.TableRules;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * The SQL of one rule. No statement gets it as it was typed: ClickHouse parses it as one clause,
 * and what it prints of that is used.
 */
final class RuleText {
  /** The tokens that ClickHouse reads as {@link Expressions} does. */
  private static final Pattern TOKEN =
      Pattern.compile("(?s)'.*'|`.*`|\\w+|[-+*/%=<>!|?:.,()\\[\\]\\s]");

  /** Outside quotes, what begins a comment, a query or a second statement. */
  private static final Pattern REFUSED = Pattern.compile("(?i)--|/[*/]|\\b(SELECT|PARALLEL)\\b");

  /** Whatever follows a clause, such as AS or FORMAT, can't stand before this. */
  private static final String END = " COMMENT 'end'";

  private final SqlClient server;
  private final TargetSpec spec;
  private final TableRules.Value rule;

  /** Throws unless the text is made of what an expression needs. */
  RuleText(SqlClient server, TargetSpec spec, TableRules.Value rule) {
    this.server = server;
    this.spec = spec;
    this.rule = rule;
    flaw(rule.text())
        .ifPresent(
            why -> {
              throw refusal(why);
            });
  }

  static Optional<String> flaw(String text) {
    StringBuilder unquoted = new StringBuilder();
    int depth = 0;
    for (String token : Expressions.tokens(text)) {
      depth += Expressions.nesting(token);
      if (!TOKEN.matcher(token).matches() || depth < 0) {
        return Optional.of(
            "it has a stray %s. Texts go in single quotes, and names in backquotes"
                .formatted(token));
      }
      unquoted.append(token.matches("(?s)['`].*") ? " " : token);
    }
    Matcher refused = REFUSED.matcher(unquoted);
    if (refused.find()) {
      return Optional.of(
          "a rule holds no comment and no query, and this one has " + refused.group());
    }
    return depth == 0 ? Optional.empty() : Optional.of("a bracket is never closed");
  }

  /** The expressions of a sorting or partition key. {@code types} are the target's. */
  List<String> key(String keyword, Map<String, String> types) {
    List<String> parts =
        Expressions.keyParts(
            clause(keyword, CreateStatement.key(Expressions.keyParts(rule.text()))));
    requireSentColumns(parts, types);
    return parts;
  }

  String ttl(Map<String, String> types) {
    if (spec.kind() == TargetSpec.Kind.CHANGES) {
      throw refusal(
          "the table has no key, and its changelog is right only while it keeps every row");
    }
    CreateStatement parsed =
        parse("", CreateStatement.TTL + " " + rule.text(), CreateStatement.TTL);
    new TableTtl(parsed)
        .rules()
        .forEach(it -> requireSentColumns(List.of(it.time(), it.condition()), types));
    return parsed.clause(CreateStatement.TTL);
  }

  String settings() {
    String settings = clause(CreateStatement.SETTINGS, rule.text());
    for (String setting : Expressions.split(settings)) {
      String name = Expressions.tokens(setting).get(0);
      if (ask("SELECT count() FROM system.merge_tree_settings WHERE name = " + Sql.text(name))
          .equals("0")) {
        throw refusal("ClickHouse has no table setting " + name);
      }
    }
    return settings;
  }

  /** As {@code CODEC(…)}, which the rule may leave out. */
  String codec() {
    String codecs = rule.text().replaceFirst("(?is)^CODEC\\s*\\((.*)\\)$", "$1");
    String column = Objects.requireNonNull(parse(" CODEC(" + codecs + ")", "").columns().get("c"));
    return Expressions.words(column).get(1);
  }

  /** As ClickHouse spells it. */
  String type(String text) {
    return ask("SELECT toTypeName(defaultValueOfTypeName(%s))".formatted(Sql.text(text)));
  }

  /** The name under which a column is sent. MySQL's names are the same in any letter case. */
  String column(String typed) {
    return spec.names().stream()
        .filter(typed::equalsIgnoreCase)
        .findFirst()
        .orElseThrow(() -> refusal("no column %s is replicated".formatted(typed)));
  }

  private String clause(String keyword, String text) {
    return parse("", keyword + " " + text, keyword).clause(keyword);
  }

  private CreateStatement parse(String ofColumn, String ofTable, String... keywords) {
    String statement =
        "CREATE TABLE t (c UInt8%s) ENGINE = MergeTree %s%s".formatted(ofColumn, ofTable, END);
    String printed = ask("SELECT formatQuerySingleLine(%s)".formatted(Sql.text(statement)));
    if (printed.endsWith(END)) {
      CreateStatement parsed =
          CreateStatement.of(printed.substring(0, printed.length() - END.length()));
      if (parsed
              .clauses()
              .keySet()
              .equals(Sets.union(Set.of(CreateStatement.ENGINE), Set.of(keywords)))
          && parsed.columns().size() == 1
          && parsed.others().isEmpty()) {
        return parsed;
      }
    }
    throw refusal("it holds more than its own clause");
  }

  /** A key on one of Baton's own columns would keep the versions of a row apart. */
  private void requireSentColumns(List<String> expressions, Map<String, String> types) {
    String structure =
        spec.columns().stream()
            .map(
                it ->
                    Sql.name(it.name())
                        + " "
                        + types.getOrDefault(it.name(), TypeMapping.clickHouseType(it)))
            .collect(Collectors.joining(", "));
    String unused =
        ask(
            "DESCRIBE (SELECT tuple(%s) FROM null(%s))"
                .formatted(String.join(", ", expressions), Sql.text(structure)));
  }

  private String ask(String sql) {
    try {
      return server.answer(sql);
    } catch (Fault fault) {
      if (fault.kind() != Fault.Kind.REJECTED && fault.kind() != Fault.Kind.UNLISTED) {
        throw fault;
      }
      throw refusal(fault.reason().replaceFirst("[.:]? [iI]n scope .*", ""));
    }
  }

  ProblemException refusal(String why) {
    return new ProblemException(
        new Problem(
            Code.TABLE_UNSUPPORTED,
            spec.source().id(),
            "%s can't work: %s".formatted(rule.key(), why),
            TableRules.FIX));
  }
}
