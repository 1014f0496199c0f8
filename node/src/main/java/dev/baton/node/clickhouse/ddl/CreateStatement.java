package dev.baton.node.clickhouse.ddl;

import com.google.common.collect.Maps;
import dev.baton.node.clickhouse.Sql;
import dev.baton.node.clickhouse.sink.MarkerSql;
import dev.baton.node.clickhouse.sink.TargetNote;
import dev.baton.node.schema.TableDefinition;
import dev.baton.node.targets.Marker;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.StringJoiner;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A table's CREATE statement in pieces, so that it can be built again with its tuning.
 *
 * @param columns each column's definition without its name, in order
 * @param others indexes, projections and constraints, except Baton's markers
 * @param clauses by keyword, in order; that of ENGINE is the engine with its arguments
 */
public record CreateStatement(
    Map<String, String> columns, List<String> others, Map<String, String> clauses) {
  static final String ENGINE = "ENGINE =";
  static final String PARTITION = "PARTITION BY";
  static final String PRIMARY = "PRIMARY KEY";
  static final String ORDER = "ORDER BY";
  static final String SAMPLE = "SAMPLE BY";
  public static final String TTL = "TTL";
  static final String SETTINGS = "SETTINGS";
  static final String COMMENT = "COMMENT";

  /** The clauses that hold expressions over columns. */
  static final List<String> OVER_COLUMNS = List.of(PARTITION, PRIMARY, ORDER, SAMPLE, TTL);

  private static final List<String> KEYWORDS =
      List.of(ENGINE, PARTITION, PRIMARY, ORDER, SAMPLE, TTL, SETTINGS, COMMENT);

  private static final Pattern MARKER = Pattern.compile("CONSTRAINT baton(_[0-9a-f]{16}_\\d+)? .*");

  /** From {@code create_table_query}. */
  public static CreateStatement of(String statement) {
    String rest = definitionIn(statement).substring(1);
    Map<String, String> columns = new LinkedHashMap<>();
    List<String> others = new ArrayList<>();
    for (String element : Expressions.split(rest)) {
      if (element.startsWith("`")) {
        String name = Expressions.tokens(element).get(0);
        columns.put(Expressions.unquote(name), element.substring(name.length()).strip());
      } else if (!MARKER.matcher(element).matches()) {
        others.add(element);
      }
    }
    return new CreateStatement(columns, others, clauses(rest.substring(Expressions.end(rest) + 1)));
  }

  /** What follows the table's name. */
  static String definitionIn(String statement) {
    List<String> tokens = Expressions.tokens(statement);
    return String.join("", tokens.subList(tokens.indexOf("("), tokens.size()));
  }

  /**
   * The text of a sorting key. ClickHouse would keep brackets around a single part, and show them.
   */
  static String key(List<String> parts) {
    return switch (parts.size()) {
      case 0 -> "tuple()";
      case 1 -> parts.get(0);
      default -> "(" + String.join(", ", parts) + ")";
    };
  }

  /** The parts of a key, and after them those of some columns that are not among them. */
  static List<String> endingWith(List<String> parts, List<String> columns) {
    List<String> sorted = parts.stream().map(Expressions::unquote).toList();
    return Stream.concat(
            parts.stream(), columns.stream().filter(it -> !sorted.contains(it)).map(Sql::name))
        .toList();
  }

  public String clause(String keyword) {
    return clauses.getOrDefault(keyword, "");
  }

  /** Whether one of these clauses may refer to one of the columns. */
  boolean mentions(List<String> keywords, Collection<String> names) {
    return keywords.stream().anyMatch(keyword -> Expressions.mentions(clause(keyword), names));
  }

  /** With {@code name = value} in the place of any setting of that name. */
  CreateStatement withSetting(String setting) {
    String name = setting.substring(0, setting.indexOf('=') + 1);
    List<String> settings = new ArrayList<>(Expressions.split(clause(SETTINGS)));
    settings.removeIf(other -> other.startsWith(name));
    settings.add(setting);
    Map<String, String> next = new HashMap<>(clauses);
    next.put(SETTINGS, String.join(", ", settings));
    return new CreateStatement(columns, others, next);
  }

  CreateStatement withClause(String keyword, Optional<String> text) {
    Map<String, String> next = new HashMap<>(clauses);
    next.compute(keyword, (unused, old) -> text.orElse(null));
    return new CreateStatement(columns, others, next);
  }

  /** With the setting that a key needs if it has such a column. */
  CreateStatement allowingNullableKeys() {
    Set<String> nullable =
        Maps.filterValues(columns, rest -> Expressions.words(rest).get(0).contains("Nullable("))
            .keySet();
    return mentions(List.of(ORDER, PARTITION), nullable)
        ? withSetting("allow_nullable_key = 1")
        : this;
  }

  /** Whether the sorting or the partition key may refer to a column. */
  boolean isInKey(String column) {
    return mentions(List.of(ORDER, PARTITION), Set.of(column));
  }

  /** Those of some columns that are {@link #isInKey}. */
  List<String> identity(List<String> names) {
    return names.stream().filter(this::isInKey).toList();
  }

  CreateStatement with(TargetNote note, Object value) {
    return new CreateStatement(
        columns,
        Stream.concat(without(note).others.stream(), Stream.of(note.constraint(value))).toList(),
        clauses);
  }

  CreateStatement without(TargetNote note) {
    return new CreateStatement(
        columns, others.stream().filter(other -> note.in(other).isEmpty()).toList(), clauses);
  }

  CreateStatement withColumn(String name, String definition) {
    Map<String, String> next = new LinkedHashMap<>(columns);
    next.put(name, definition);
    return new CreateStatement(next, others, clauses);
  }

  /** Those that there are, as {@link TableDefinition.Traits#comments} has them. */
  Map<String, String> comments() {
    Map<String, String> comments = new HashMap<>();
    comments.put(TableDefinition.Traits.TABLE, Expressions.text(clause(COMMENT)));
    columns.forEach(
        (name, definition) -> {
          List<String> words = Expressions.words(definition);
          int at = words.lastIndexOf(COMMENT) + 1;
          comments.put(name, at == 0 || at == words.size() ? "" : Expressions.text(words.get(at)));
        });
    comments.values().removeIf(String::isEmpty);
    return comments;
  }

  /** Of a column, or of the table. */
  CreateStatement withComment(String name, String text) {
    Optional<String> literal = Optional.of(text).filter(it -> !it.isEmpty()).map(Sql::text);
    return name.equals(TableDefinition.Traits.TABLE)
        ? withClause(COMMENT, literal)
        : withColumn(name, commented(columns.getOrDefault(name, ""), text));
  }

  /**
   * A column's definition, or the end of one, with another comment. It stands after any default,
   * and before the codec and the TTL.
   */
  static String commented(String definition, String text) {
    List<String> words = new ArrayList<>(Expressions.words(definition));
    int at =
        (int)
            words.stream()
                .takeWhile(
                    word -> !word.matches("(?s)COMMENT|TTL|SETTINGS|(CODEC|STATISTICS)\\(.*"))
                .count();
    if (at < words.size() && words.get(at).equals(COMMENT)) {
      words.subList(at, at + 2).clear();
    }
    words.addAll(at, text.isEmpty() ? List.of() : List.of(COMMENT, Sql.text(text)));
    return String.join(" ", words);
  }

  /** What follows the name in CREATE TABLE. */
  String definition(Marker marker, String engine) {
    return definition(MarkerSql.constraints(marker), engine);
  }

  String definition(List<String> constraints, String engine) {
    StringJoiner elements = new StringJoiner(", ", "(", ") " + ENGINE + " " + engine);
    columns.forEach((name, rest) -> elements.add(Sql.name(name) + " " + rest));
    others.forEach(elements::add);
    constraints.forEach(elements::add);
    return elements + afterEngine();
  }

  String afterEngine() {
    return KEYWORDS.stream()
        .filter(keyword -> !keyword.equals(ENGINE) && clauses.containsKey(keyword))
        .map(keyword -> " " + keyword + " " + clause(keyword))
        .collect(Collectors.joining());
  }

  private static Map<String, String> clauses(String text) {
    Map<String, String> clauses = new LinkedHashMap<>();
    String keyword = ENGINE;
    int start = text.indexOf(ENGINE) + ENGINE.length();
    int at = start;
    int depth = 0;
    for (String token : Expressions.tokens(text.substring(start))) {
      depth += Expressions.nesting(token);
      String body = text.substring(Math.min(start, at), at).strip();
      // Where an expression must follow, the same word is a column's name.
      if (depth == 0 && token.equals(" ") && body.matches("(?s).*[\\w`')\\]]")) {
        for (String next : KEYWORDS.subList(KEYWORDS.indexOf(keyword) + 1, KEYWORDS.size())) {
          if (text.startsWith(" " + next + " ", at)) {
            clauses.put(keyword, body);
            keyword = next;
            start = at + next.length() + 1;
          }
        }
      }
      at += token.length();
    }
    clauses.put(keyword, text.substring(start).strip());
    return clauses;
  }
}
