package dev.baton.node.clickhouse.ddl;

import dev.baton.node.clickhouse.Sql;
import dev.baton.node.targets.Layout;
import dev.baton.node.targets.Mapping;
import java.util.ArrayList;
import java.util.List;

/** The views that show a changelog's rows, each as often as its signs add up to. */
record RowsView(Layout changelog, List<Shown> columns) {
  /** One column, with the SQL for its value in a row of the changelog. */
  record Shown(String name, String type, String value) {}

  /** What follows the name in CREATE VIEW, up to the comment. */
  String current() {
    return definition("");
  }

  /** The same for the rows as they were at the time that is its parameter. */
  String past() {
    return definition(
        " WHERE %s <= {time:%s}"
            .formatted(Sql.name(changelog.mapping().timeColumn()), Mapping.TIME_TYPE));
  }

  /** Inside, names are numbered, so none can hide another. */
  private String definition(String where) {
    List<String> declared = new ArrayList<>();
    List<String> numbered = new ArrayList<>();
    List<String> read = new ArrayList<>();
    List<String> shown = new ArrayList<>();
    String prefix = "c";
    for (Shown column : columns) {
      while (column.name().startsWith(prefix)) {
        prefix += "_";
      }
    }
    for (Shown column : columns) {
      String value = prefix + numbered.size();
      declared.add(Sql.name(column.name()) + " " + column.type());
      numbered.add(value);
      read.add(column.value() + " AS " + value);
      shown.add(value + " AS " + Sql.name(column.name()));
    }
    return ("(%1$s) AS (SELECT %2$s FROM (SELECT %3$s, sum(%4$s) AS %5$sn FROM %6$s GROUP BY %7$s HAVING %5$sn > 0)"
            + " ARRAY JOIN range(%5$sn) AS %5$si)")
        .formatted(
            String.join(", ", declared),
            String.join(", ", shown),
            String.join(", ", read),
            Sql.name(changelog.flagColumn()),
            prefix,
            Sql.name(changelog.target()) + where,
            String.join(", ", numbered));
  }
}
