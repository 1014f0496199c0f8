package dev.baton.node.verify;

import dev.baton.coordinator.problem.Problem;
import dev.baton.coordinator.table.TableId;
import dev.baton.node.catalog.Catalog;
import dev.baton.node.clickhouse.Server;
import dev.baton.node.clickhouse.Sql;
import dev.baton.node.ddl.Expressions;
import dev.baton.node.ddl.Mendable;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** One server's materialized views: what feeds each, and where each writes. */
public final class ViewGraph {
  private static final String NAME = "(?:`(?:[^`\\\\]++|\\\\.)*+`|\\w++)";
  private static final Pattern TO =
      Pattern.compile(
          "CREATE MATERIALIZED VIEW %1$s\\.%1$s(?: UUID '[^']*')? TO (%1$s)\\.(%1$s)"
              .formatted(NAME));

  private final Map<TableId, List<TableId>> viewsOf = new HashMap<>();
  private final Map<TableId, TableId> targetOf = new HashMap<>();
  private final Map<TableId, ViewTarget> targets = new HashMap<>();

  private ViewGraph() {}

  /** Takes one cheap query if there is no view, and four however many there are. */
  public static ViewGraph read(Server server, boolean modern) {
    ViewGraph graph = new ViewGraph();
    for (List<String> row :
        server.select(
            "SELECT database, name, d, t FROM system.tables"
                + " ARRAY JOIN dependencies_database AS d, dependencies_table AS t ORDER BY d, t")) {
      graph.viewsOf.computeIfAbsent(id(row, 0), unused -> new ArrayList<>()).add(id(row, 2));
    }
    if (!graph.viewsOf.isEmpty()) {
      graph.readViews(server, modern);
    }
    if (!graph.targetOf.isEmpty()) {
      graph.readTargets(server);
    }
    return graph;
  }

  List<Problem> problems(Catalog catalog) {
    return catalog.live().stream()
        .flatMap(live -> problems(live.id(), live.copies().keySet()).stream())
        .map(Mendable::inOneLine)
        .toList();
  }

  /** One for each target without deduplication that the inserts into a table's targets reach. */
  public List<Mendable> problems(TableId source, Set<TableId> written) {
    List<Mendable> problems = new ArrayList<>();
    Deque<TableId> fed = new ArrayDeque<>(written);
    Set<TableId> seen = new HashSet<>(fed);
    for (TableId table = fed.poll(); table != null; table = fed.poll()) {
      for (TableId view : viewsOf.getOrDefault(table, List.of())) {
        ViewTarget target = targets.get(targetOf.get(view));
        if (target != null && seen.add(target.id())) {
          target.problem(source, table, view).ifPresent(problems::add);
          fed.addAll(List.of(target.id(), view));
        }
      }
    }
    return problems;
  }

  private void readViews(Server server, boolean modern) {
    for (List<String> row :
        server.select(
            "SELECT database, name, %s, create_table_query FROM system.tables WHERE engine = 'MaterializedView'"
                .formatted(modern ? "toString(uuid)" : "''"))) {
      Matcher to = TO.matcher(row.get(3));
      String inner =
          row.get(2).matches("[0-]*") ? ".inner." + row.get(1) : ".inner_id." + row.get(2);
      targetOf.put(
          id(row, 0),
          to.lookingAt()
              ? new TableId(Expressions.unquote(to.group(1)), Expressions.unquote(to.group(2)))
              : new TableId(row.get(0), inner));
    }
  }

  private void readTargets(Server server) {
    Map<String, String> defaults = new HashMap<>();
    server
        .select(
            "SELECT name, value FROM system.merge_tree_settings WHERE name LIKE '%replicated_deduplication_window'")
        .forEach(row -> defaults.put(row.get(0), row.get(1)));
    Set<TableId> wanted = new HashSet<>(targetOf.values());
    // Printing an engine is the costly part, so the server is asked for few others.
    String databases =
        wanted.stream()
            .map(id -> Sql.text(id.database()))
            .distinct()
            .collect(Collectors.joining(", "));
    String names =
        wanted.stream().map(id -> Sql.text(id.table())).collect(Collectors.joining(", "));
    for (List<String> row :
        server.select(
            "SELECT database, name, engine, engine_full FROM system.tables WHERE database IN (%s)%s"
                .formatted(
                    databases, names.length() < 100_000 ? " AND name IN (" + names + ")" : ""))) {
      if (wanted.contains(id(row, 0))) {
        targets.put(id(row, 0), new ViewTarget(id(row, 0), row.get(2), row.get(3), defaults));
      }
    }
  }

  private static TableId id(List<String> row, int at) {
    return new TableId(row.get(at), row.get(at + 1));
  }
}
