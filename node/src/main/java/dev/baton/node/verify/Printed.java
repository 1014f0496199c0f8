package dev.baton.node.verify;

import dev.baton.node.clickhouse.TabSeparated;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Finds its way in the statements that ClickHouse prints in its system tables. */
final class Printed {
  /** A bare or quoted name. */
  static final String NAME = "(?:`(?:[^`\\\\]++|\\\\.)*+`|\\w++)";

  private static final Pattern TOKEN =
      Pattern.compile("'(?:[^'\\\\]++|\\\\.)*+'|(" + NAME + ")(\\()?");

  private Printed() {}

  /** A text of the same length, with all blotted out that lies in quotes or brackets. */
  static String outline(String sql) {
    char[] outline = sql.toCharArray();
    int depth = 0;
    char quote = 0;
    boolean escaped = false;
    for (int i = 0; i < outline.length; i++) {
      char c = outline[i];
      if (quote != 0) {
        quote = c == quote && !escaped ? 0 : quote;
        escaped = c == '\\' && !escaped;
        outline[i] = '_';
        continue;
      }
      depth -= c == ')' || c == ']' ? 1 : 0;
      outline[i] = depth > 0 ? '_' : c;
      depth += c == '(' || c == '[' ? 1 : 0;
      quote = c == '`' || c == '\'' ? c : 0;
    }
    return new String(outline);
  }

  /** The pieces between the matches of an expression, where these lie in no quotes or brackets. */
  static List<String> split(String sql, String separator) {
    List<String> pieces = new ArrayList<>();
    Matcher found = Pattern.compile(separator).matcher(outline(sql));
    int from = 0;
    while (found.find()) {
      pieces.add(sql.substring(from, found.start()).strip());
      from = found.end();
    }
    pieces.add(sql.substring(from).strip());
    return pieces;
  }

  /** The names in an expression, in order, but those of functions. */
  static List<String> names(String expression) {
    return TOKEN
        .matcher(expression)
        .results()
        .filter(token -> token.group(1) != null && token.group(2) == null)
        .map(token -> unquote(token.group(1)))
        .toList();
  }

  static String unquote(String name) {
    return name.startsWith("`")
        ? TabSeparated.unescape(name.substring(1, name.length() - 1))
        : name;
  }
}
