package dev.baton.node.codec;

import dev.baton.node.schema.Column;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * ClickHouse's SQL for a column whose type in the target holds only some of MySQL's values. Each
 * value is converted only if it is the same afterwards.
 */
public final class CheckedCast {
  /** How the message of an insert that was refused goes on from the column's name and type. */
  public static final String REFUSAL = "which can't hold one of its values";

  /** With these, the JSON type leaves texts and numbers as they are. */
  public static final Map<String, String> SETTINGS =
      Map.of(
          "input_format_try_infer_dates", "0",
          "input_format_try_infer_datetimes", "0",
          "input_format_json_read_bools_as_numbers", "0",
          "output_format_json_quote_64bit_integers", "0");

  private static final String MAPPED_IPV4 = "00000000000000000000FFFF";
  private static final Pattern LABEL = Pattern.compile("'(?:[^'\\\\]++|\\\\.)*+'");

  /** A document's strings, numbers, words and brackets, whatever their order and spelling. */
  private static final String JSON_TOKENS =
      """
      arraySort(arrayMap(`token ` -> multiIf(startsWith(`token `, '"'), concat('"', JSONExtractString(`token `)), \
      isNull(toFloat64OrNull(`token `)) OR match(`token `, '^-*[0-9]{1,19}$'), `token `, toString(toFloat64OrZero(`token `))), \
      extractAll(%s, '("([^"\\\\\\\\]|\\\\\\\\.)*"|[][{}]|[^][{}\\\\s",:]+)')))""";

  private final Column column;
  private final String spelling;
  private final TargetType target;

  public CheckedCast(Column column, String type) {
    this.column = column;
    this.spelling =
        type.replaceFirst("^LowCardinality\\((.*)\\)$", "$1")
            .replaceFirst("^Nullable\\((.*)\\)$", "$1");
    this.target = TargetType.parse(type);
  }

  /** Whether Baton knows how to convert the column's values, NULL aside. */
  public boolean isPossible() {
    boolean string = ValueReader.Kind.of(column) == ValueReader.Kind.STRING;
    boolean exact = ValueReader.Kind.of(column) == ValueReader.Kind.EXACT_NUMBER;
    return switch (target.family()) {
      case "Int", "UInt", "Bool", "Decimal" -> exact;
      case "Float" -> column.type().equals("double");
      case "Date" -> column.type().equals("date");
      case "DateTime", "DateTime64" -> column.type().matches("datetime|timestamp");
      case "UUID", "IPv6", "FixedString" -> string;
      case "IPv4" -> isText() || column.type().endsWith("int");
      case "Enum" -> isText();
      case "JSON" -> isText() || column.type().equals("json");
      default -> false;
    };
  }

  /** Whether the type is one that Baton never chooses, so that a person must have. */
  public boolean isChosen() {
    return target.family().matches("UUID|IPv4|IPv6|Enum|JSON|FixedString");
  }

  /** Whether a value may be written in several ways, which a key can't bear. */
  public boolean merges() {
    return target.is("IPv6") || isJson();
  }

  /** No two servers print such a value alike, and no changelog can sum it. */
  public boolean isJson() {
    return target.is("JSON");
  }

  /** Whether MySQL may hold in upper case what the target gives in lower case. */
  public boolean ignoresCase() {
    return target.is("UUID") && isText();
  }

  /** The SQL for the converted value, from one of Baton's own type. */
  String write(String value) {
    if (target.is("Enum")) {
      return "CAST(if(%s, %s, NULL), %s)"
          .formatted(isLabel(value), value, quoted("Nullable(" + spelling + ")"));
    } else if (target.is("IPv4") && !isText()) {
      return "toIPv4(accurateCastOrNull(%s, 'UInt32'))".formatted(value);
    } else if (target.is("IPv6") && !isText()) {
      return "CAST(toFixedString(unhex(right(concat('%s', hex(%s)), 32)), 16), %s)"
          .formatted(MAPPED_IPV4, value, target.nullable() ? "'Nullable(IPv6)'" : "'IPv6'");
    }
    return "accurateCastOrNull(%s, %s)"
        .formatted(target.is("UUID") && !isText() ? "hex(" + value + ")" : value, quoted(spelling));
  }

  /** A condition that throws for a value which would change. */
  String guard(String value) {
    String converted = write(value);
    String kept =
        switch (target.family()) {
          case "UUID" ->
              isText()
                  ? "toString(%1$s) = %2$s OR upper(toString(%1$s)) = %2$s"
                      .formatted(converted, value)
                  : "length(%s) = 16".formatted(value);
          case "IPv6" ->
              isText()
                  ? "isNotNull(%s)".formatted(converted)
                  : "length(%s) IN (4, 16)".formatted(value);
          case "IPv4" -> "toString(%s) = toString(%s)".formatted(read(converted), value);
          case "Enum" -> isLabel(value);
          case "FixedString" -> "length(%s) = %d".formatted(value, target.size());
          case "JSON" ->
              "isNotNull(%s) AND %s = %s"
                  .formatted(
                      converted,
                      JSON_TOKENS.formatted("assumeNotNull(%s)".formatted(read(converted))),
                      JSON_TOKENS.formatted("assumeNotNull(%s)".formatted(value)));
          default -> converted + " = " + value;
        };
    return "NOT throwIf(isNotNull(%s) AND NOT ifNull(%s, 0), %s)"
        .formatted(
            value,
            kept,
            quoted(
                "%s is %s, %s"
                    .formatted(column.name(), target.is("Enum") ? "an Enum" : spelling, REFUSAL)));
  }

  /** The way back. */
  String read(String value) {
    return (switch (target.family()) {
          case "UUID" -> isText() ? "toString(%s)" : "unhex(replaceAll(toString(%s), '-', ''))";
          case "IPv6" -> isText() ? "toString(%s)" : "unhex(hex(%s))";
          case "IPv4" -> isText() ? "toString(%s)" : "toUInt32(%s)";
          case "Enum" -> "toString(%s)";
          case "JSON" -> "toJSONString(%s)";
          default -> "%s";
        })
        .formatted(value);
  }

  /** What the target's value is compared by, in ClickHouse's SQL. */
  public String comparedInTarget(String value) {
    return target.is("IPv6") ? "hex(%s)".formatted(value) : read(value);
  }

  /** The same for the source's value, in MySQL's SQL. */
  public String comparedInSource(String value) {
    if (target.is("IPv6")) {
      return "RIGHT(CONCAT('%s', HEX(%s)), 32)"
          .formatted(MAPPED_IPV4, isText() ? "INET6_ATON(" + value + ")" : value);
    }
    return ignoresCase() ? "LOWER(%s)".formatted(value) : value;
  }

  private boolean isText() {
    return !column.charset().isEmpty();
  }

  private String isLabel(String value) {
    return LABEL
        .matcher(spelling)
        .results()
        .map(MatchResult::group)
        .collect(Collectors.joining(", ", value + " IN (", ")"));
  }

  private static String quoted(String text) {
    return "'" + text.replace("\\", "\\\\").replace("'", "\\'") + "'";
  }
}
