package dev.baton.node.pipeline.catalog;

import com.google.common.collect.Sets;
import dev.baton.coordinator.problem.Problem;
import dev.baton.coordinator.table.TableId;
import dev.baton.node.clickhouse.ddl.TargetSpec;
import dev.baton.node.codec.TypeMapping;
import dev.baton.node.config.CaptureConfig;
import dev.baton.node.config.TableRules;
import dev.baton.node.pipeline.StreamProblems;
import dev.baton.node.schema.Column;
import dev.baton.node.schema.ExactDates;
import dev.baton.node.schema.TableDefinition;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/**
 * What one source table needs in ClickHouse under some settings.
 *
 * @param main its table of current rows, which is a view if it has no key
 * @param logged whether it needs its changelog
 * @param conflicts as in {@link TableRules}
 */
public record TargetSpecs(TargetSpec main, TargetSpec log, boolean logged, List<String> conflicts) {
  public static TargetSpecs of(TableDefinition table, CaptureConfig capture) {
    return of(table, capture, Set.of());
  }

  /** With companions for those of these dates that are sent. */
  static TargetSpecs of(TableDefinition source, CaptureConfig capture, Set<String> exactDates) {
    TableDefinition table =
        ExactDates.extend(
            source, Sets.filter(exactDates, date -> capture.capturesColumn(source.id(), date)));
    TableId target = capture.target(table.id());
    Set<String> own = source.columnNames();
    List<Column> columns =
        table.columns().stream()
            .filter(
                column ->
                    !own.contains(column.name())
                        || capture.capturesColumn(table.id(), column.name()))
            .toList();
    boolean keepsColumns = capture.keepDropped();
    boolean keyed = !table.key().isEmpty();
    // They shape the table that holds the current rows.
    TableRules rules = capture.rulesOf(table.id());
    return new TargetSpecs(
        new TargetSpec(
            TargetSpec.Kind.ROWS,
            table,
            target,
            columns,
            capture.archives(),
            keepsColumns,
            keyed ? rules.layout() : Map.of()),
        new TargetSpec(
            TargetSpec.Kind.CHANGES,
            table,
            TableRegistrar.changelogOf(target),
            columns,
            true,
            keepsColumns,
            keyed ? Map.of() : rules.layout()),
        !keyed || capture.logsChanges(table.id()),
        rules.conflicts());
  }

  /** Those that take rows. */
  public List<TargetSpec> written() {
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
          StreamProblems.unsupported(
              table,
              "column.include.list or column.exclude.list leaves out a column of its key, or all columns",
              "Correct that list, or exclude the table"));
    }
    conflicts.forEach(
        why -> problems.add(StreamProblems.unsupported(table, why, "Keep one of them")));
    for (Column column : main.columns()) {
      TypeMapping.unsupported(column)
          .map(
              why ->
                  StreamProblems.unsupported(
                      table, "its " + why, "Change the column, or add it to column.exclude.list"))
          .ifPresent(problems::add);
    }
    for (TargetSpec spec : withLog ? List.of(main, log) : List.of(main)) {
      spec.refusedName()
          .ifPresent(
              why ->
                  problems.add(
                      StreamProblems.unsupported(table, why, "Rename it in MySQL, or exclude it")));
      writer
          .apply(spec.target())
          .map(
              other ->
                  StreamProblems.unsupported(
                      table,
                      "%s is written to its target %s already".formatted(other, spec.target()),
                      "Correct clickhouse.database.override.map or the rule's target, or exclude one of the two"))
          .ifPresent(problems::add);
    }
    return problems.stream().distinct().toList();
  }
}
