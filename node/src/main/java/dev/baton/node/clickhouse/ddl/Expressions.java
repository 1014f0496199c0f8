package dev.baton.node.clickhouse.ddl;

import com.google.common.collect.Lists;
import dev.baton.node.clickhouse.Sql;
import dev.baton.node.clickhouse.TabSeparated;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Takes apart the SQL that ClickHouse prints in its system tables. */
public final class Expressions {
  /** A string, a quoted name, a word or number, or any one sign. */
  private static final Pattern TOKEN =
      Pattern.compile("'(?:[^'\\\\]++|\\\\.)*+'|`(?:[^`\\\\]++|\\\\.)*+`|\\w++|.", Pattern.DOTALL);

  private Expressions() {}

  /** Joined, they give the text again. */
  public static List<String> tokens(String sql) {
    return TOKEN.matcher(sql).results().map(java.util.regex.MatchResult::group).toList();
  }

  /** The items of a comma-separated list, which ends at the first bracket that it didn't open. */
  public static List<String> split(String list) {
    List<String> items = new ArrayList<>();
    StringBuilder item = new StringBuilder();
    int depth = 0;
    for (String token : tokens(list.substring(0, end(list)))) {
      depth += nesting(token);
      if (depth == 0 && token.equals(",")) {
        items.add(item.toString().strip());
        item.setLength(0);
      } else {
        item.append(token);
      }
    }
    items.add(item.toString().strip());
    items.removeIf(String::isEmpty);
    return items;
  }

  /** The parts between the spaces that are outside brackets and quotes. There is at least one. */
  static List<String> words(String sql) {
    List<String> words = new ArrayList<>();
    StringBuilder word = new StringBuilder();
    int depth = 0;
    for (String token : tokens(sql)) {
      depth += nesting(token);
      if (depth == 0 && token.equals(" ")) {
        words.add(word.toString());
        word.setLength(0);
      } else {
        word.append(token);
      }
    }
    words.add(word.toString());
    return words;
  }

  /** Where the first bracket closes that the text didn't open; its length if none does. */
  static int end(String list) {
    int depth = 0;
    int at = 0;
    for (String token : tokens(list)) {
      depth += nesting(token);
      if (depth < 0) {
        break;
      }
      at += token.length();
    }
    return at;
  }

  public static int nesting(String token) {
    return switch (token) {
      case "(", "[" -> 1;
      case ")", "]" -> -1;
      default -> 0;
    };
  }

  /** The parts of a key, which may be one expression, {@code (a, b)} or {@code tuple(a, b)}. */
  static List<String> keyParts(String key) {
    String inner = key.replaceFirst("^(tuple)?\\(", "");
    return !inner.equals(key) && end(inner) == inner.length() - 1 ? split(inner) : split(key);
  }

  /** The name that an item stands for, if it is a bare column; otherwise no column's name. */
  public static String unquote(String item) {
    if (item.startsWith("(") && item.endsWith(")") && split(item.substring(1)).size() == 1) {
      return unquote(item.substring(1, item.length() - 1));
    }
    return Sql.unquote(item);
  }

  /** The content of a string literal; empty for anything else. */
  static String text(String token) {
    return token.startsWith("'")
        ? TabSeparated.unescape(token.substring(1, token.length() - 1))
        : "";
  }

  /** Whether two texts differ only in how their strings are escaped. */
  static boolean same(String one, String other) {
    UnaryOperator<String> plain = token -> token.startsWith("'") ? "'" + text(token) : token;
    return Lists.transform(tokens(one), plain::apply)
        .equals(Lists.transform(tokens(other), plain::apply));
  }

  /** Whether the text may refer to one of these columns. */
  static boolean mentions(String sql, Collection<String> columns) {
    List<String> tokens = tokens(sql);
    return IntStream.range(0, tokens.size())
        .anyMatch(at -> isName(tokens, at) && columns.contains(unquote(tokens.get(at))));
  }

  /** The names in it, but those of functions. */
  public static List<String> names(String sql) {
    List<String> tokens = tokens(sql);
    return IntStream.range(0, tokens.size())
        .filter(at -> isName(tokens, at))
        .mapToObj(at -> unquote(tokens.get(at)))
        .toList();
  }

  static String renamed(String sql, Map<String, String> names) {
    List<String> tokens = tokens(sql);
    StringBuilder out = new StringBuilder();
    for (int at = 0; at < tokens.size(); at++) {
      String name = isName(tokens, at) ? names.get(unquote(tokens.get(at))) : null;
      out.append(name == null ? tokens.get(at) : Sql.name(name));
    }
    return out.toString();
  }

  private static boolean isName(List<String> tokens, int at) {
    char first = tokens.get(at).charAt(0);
    boolean called = at + 1 < tokens.size() && tokens.get(at + 1).equals("(");
    return first == '`' || (!called && (first == '_' || Character.isLetter(first)));
  }
}
