package dev.baton.node.batch;

import dev.baton.coordinator.problem.Problem;
import dev.baton.coordinator.table.TableId;
import dev.baton.node.config.Selection;
import dev.baton.node.ddl.Wish;
import dev.baton.node.schema.Column;
import dev.baton.node.schema.TableDefinition;
import dev.baton.node.types.TypeMapping;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/**
 * What one source table needs in ClickHouse under some settings.
 *
 * @param main its table of current rows, which is a view if it has no key
 * @param logged whether it needs its changelog
 */
public record Wishes(Wish main, Wish log, boolean logged) {
  public static Wishes of(TableDefinition table, Selection selection) {
    TableId target = selection.target(table.id());
    List<Column> columns = Fitter.sent(table, selection);
    boolean keepsColumns = selection.keepDropped();
    return new Wishes(
        new Wish(Wish.Kind.ROWS, table, target, columns, selection.archives(), keepsColumns),
        new Wish(Wish.Kind.CHANGES, table, Fitter.changelogOf(target), columns, true, keepsColumns),
        table.key().isEmpty() || selection.logsChanges(table.id()));
  }

  /** Those that take rows. */
  public List<Wish> written() {
    if (main.source().key().isEmpty()) {
      return List.of(log);
    }
    return logged ? List.of(main, log) : List.of(main);
  }

  /**
   * Why the table can't be replicated, whatever its targets are like.
   *
   * @param writer which other table is written to a target
   */
  public List<Problem> obstacles(boolean withLog, Function<TableId, Optional<TableId>> writer) {
    TableId table = main.source().id();
    List<Problem> problems = new ArrayList<>();
    List<String> names = main.columns().stream().map(Column::name).toList();
    if (names.isEmpty() || !names.containsAll(main.source().key())) {
      problems.add(
          Halts.unsupported(
              table, "column.exclude.list leaves out a column of its key", "Correct that list"));
    }
    for (Column column : main.columns()) {
      TypeMapping.unsupported(column)
          .map(
              why ->
                  Halts.unsupported(
                      table, "its " + why, "Change the column, or add it to column.exclude.list"))
          .ifPresent(problems::add);
    }
    for (Wish wish : withLog ? List.of(main, log) : List.of(main)) {
      writer
          .apply(wish.target())
          .map(
              other ->
                  Halts.unsupported(
                      table,
                      "%s is written to its target %s already".formatted(other, wish.target()),
                      "Correct clickhouse.database.override.map, or exclude one of the two"))
          .ifPresent(problems::add);
    }
    return problems;
  }
}
