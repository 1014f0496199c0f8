package dev.baton.node.sink;

import dev.baton.node.clickhouse.TabSeparated;
import java.util.ArrayList;
import java.util.List;

/** Takes apart the lists of expressions that ClickHouse prints in its system tables. */
final class Expressions {
  private Expressions() {}

  /** The items of a comma-separated list, which ends at the first bracket that it didn't open. */
  static List<String> split(String list) {
    List<String> items = new ArrayList<>();
    int start = 0;
    int depth = 0;
    char quote = 0;
    int i = 0;
    for (; i < list.length() && (quote != 0 || depth > 0 || list.charAt(i) != ')'); i++) {
      char c = list.charAt(i);
      if (quote != 0) {
        if (c == '\\') {
          i++;
        } else if (c == quote) {
          quote = 0;
        }
      } else if (c == '`' || c == '\'') {
        quote = c;
      } else if (c == '(') {
        depth++;
      } else if (c == ')') {
        depth--;
      } else if (c == ',' && depth == 0) {
        items.add(list.substring(start, i).strip());
        start = i + 1;
      }
    }
    items.add(list.substring(start, i).strip());
    items.removeIf(String::isEmpty);
    return items;
  }

  /** The name that an item stands for, if it is a bare column; otherwise no column's name. */
  static String unquote(String item) {
    if (item.startsWith("(") && item.endsWith(")") && split(item.substring(1)).size() == 1) {
      return unquote(item.substring(1, item.length() - 1));
    }
    if (item.length() < 2 || !item.startsWith("`") || !item.endsWith("`")) {
      return item;
    }
    return TabSeparated.unescape(item.substring(1, item.length() - 1));
  }
}
