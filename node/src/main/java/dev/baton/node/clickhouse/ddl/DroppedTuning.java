package dev.baton.node.clickhouse.ddl;

import dev.baton.coordinator.table.TableId;
import dev.baton.node.clickhouse.ReplicatedSettings;
import dev.baton.node.clickhouse.sink.TargetNote;
import dev.baton.node.config.TableRules;
import dev.baton.node.targets.DdlStep;
import dev.baton.node.targets.Layout;
import dev.baton.node.targets.Marker;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * Keeps what a person has tuned in a target that is dropped, as an empty table, until its name is
 * used again.
 */
final class DroppedTuning {
  private static final Pattern BATONS_SETTING =
      Pattern.compile(
          "index_granularity = 8192|allow_nullable_key = 1|non_replicated_deduplication_window = .*");

  private final DdlPlanner plan;
  private final Function<TableId, Optional<TableId>> names;

  /** {@code names} gives the place for a target's tuning, if there are such places. */
  DroppedTuning(DdlPlanner plan, Function<TableId, Optional<TableId>> names) {
    this.plan = plan;
    this.names = names;
  }

  /**
   * Before a target goes that was written by this layout, and would be sorted by {@code order} if
   * Baton made it.
   */
  void keep(TableId source, ExistingTarget table, Layout layout, List<String> order) {
    TableId name = names.apply(table.id()).orElse(null);
    if (name != null && isTuned(table, layout, order)) {
      Marker marker = Marker.fresh();
      ExistingTarget empty = table.as(name, marker);
      String definition =
          plan.twin(
              empty, CreateStatement.of(table.statement()).without(TargetNote.HISTORY), marker);
      Marker replaces = plan.schema().table(name).map(ExistingTarget::marker).orElse(Marker.NONE);
      plan.add(new DdlStep.Create(source, name, marker, false, definition, replaces, "", false));
      plan.schema().put(ExistingTarget.declared(name, false, definition));
    }
  }

  /** What was kept for a target, if it is of the kind that is needed now. */
  Optional<ExistingTarget> find(TargetSpec spec) {
    return names
        .apply(spec.target())
        .flatMap(plan.schema()::table)
        .filter(it -> it.engineFlaws(spec, spec.standard(Marker.NONE)).isEmpty());
  }

  /** Once a new target has it. */
  void release(TargetSpec spec, ExistingTarget kept) {
    plan.add(new DdlStep.Retire(spec.queue(), kept.id(), kept.marker(), false));
    plan.schema().remove(kept.id());
  }

  static List<String> sortedBy(ExistingTarget table) {
    return Expressions.split(table.sortingKey()).stream().map(Expressions::unquote).toList();
  }

  /** What came from rules would come again by itself. */
  private static boolean isTuned(ExistingTarget table, Layout layout, List<String> order) {
    CreateStatement statement = CreateStatement.of(table.statement());
    Set<String> ruled = RuledLayout.applied(table.statement()).keySet();
    Predicate<String> byHand = name -> !ruled.contains(RuledLayout.noted(name));
    return (byHand.test(TableRules.ORDER) && !sortedBy(table).equals(order))
        || (byHand.test(TableRules.PARTITION)
            && !statement.clause(CreateStatement.PARTITION).isEmpty())
        || (byHand.test(TableRules.TTL) && !statement.clause(CreateStatement.TTL).isEmpty())
        || (byHand.test(TableRules.SETTINGS)
            && !Expressions.split(statement.clause(CreateStatement.SETTINGS)).stream()
                .allMatch(
                    it -> BATONS_SETTING.matcher(it).matches() || ReplicatedSettings.isOne(it)))
        || statement.others().stream().anyMatch(other -> !other.startsWith("CONSTRAINT baton"))
        || statement.columns().values().stream()
            .flatMap(it -> Expressions.words(it).stream())
            .anyMatch(
                word ->
                    word.matches("MATERIALIZED|ALIAS|TTL")
                        || (word.startsWith("CODEC(") && byHand.test(TableRules.CODECS)))
        || IntStream.range(0, layout.columns().size())
            .anyMatch(
                at ->
                    byHand.test(TableRules.TYPES + layout.columns().get(at))
                        && Optional.ofNullable(table.fields().get(layout.columns().get(at)))
                            .filter(it -> !it.type().equals(layout.types().get(at)))
                            .isPresent());
  }
}
