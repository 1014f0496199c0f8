package dev.baton.node.check;

import com.google.common.collect.Sets;
import dev.baton.coordinator.problem.Problem;
import dev.baton.coordinator.table.TableId;
import dev.baton.node.catalog.Catalog;
import dev.baton.node.catalog.TableState;
import dev.baton.node.clickhouse.ddl.TargetInspector;
import dev.baton.node.config.CaptureConfig;
import dev.baton.node.pipeline.catalog.TargetSpecs;
import dev.baton.node.schema.TableDefinition;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;

/**
 * What new capture settings would do to the tables of a running cluster.
 *
 * @param changes a phrase for each table that they concern
 * @param refusals why they would halt tables
 */
public record RulePreview(List<String> changes, List<Problem> refusals) {
  /** {@code tables} are those that the new settings capture. */
  public static RulePreview of(
      Catalog catalog,
      CaptureConfig next,
      Collection<TableDefinition> tables,
      TargetInspector inspector) {
    CaptureConfig last = catalog.capture();
    List<String> changes = new ArrayList<>();
    List<Problem> refusals = new ArrayList<>();
    catalog.live().stream()
        .map(TableState::id)
        .filter(table -> !next.captures(table))
        .forEach(table -> changes.add(table + " is no longer replicated; its target stays"));
    TableObstacles earlier = new TableObstacles();
    List<TableDefinition> ruled = new ArrayList<>();
    // A table that joins a target must fit those that are there.
    Set<TableId> staying =
        catalog.live().stream()
            .filter(live -> live.layout().target().equals(next.target(live.id())))
            .map(TableState::id)
            .collect(Collectors.toSet());
    for (TableDefinition table :
        tables.stream().sorted(Comparator.comparing(it -> !staying.contains(it.id()))).toList()) {
      List<Problem> obstacles = earlier.of(TargetSpecs.of(table, next));
      Optional<String> change = change(table, last, next);
      change.ifPresent(what -> changes.add(table.id() + " " + what));
      if (change.isPresent()
          && (last.captures(table.id()) || !next.rulesOf(table.id()).values().isEmpty())) {
        refusals.addAll(obstacles);
        ruled.add(table);
      }
    }
    List<String> unused = new RuleCheck(inspector, next).statements(ruled, refusals::add);
    return new RulePreview(changes, refusals);
  }

  /** A phrase for each table of a source that is new, beside one that has this catalog. */
  public static List<String> ofNewSource(
      Catalog other, CaptureConfig capture, Collection<TableDefinition> tables) {
    TableObstacles earlier = new TableObstacles();
    other
        .live()
        .forEach(
            live -> {
              List<Problem> unused = earlier.of(TargetSpecs.of(live.definition(), capture));
            });
    return tables.stream()
        .map(
            table ->
                earlier.of(TargetSpecs.of(table, capture)).stream()
                    .findFirst()
                    .map(why -> table.id() + " will halt, since " + why.message())
                    .orElse(table.id() + " gets a snapshot into " + capture.target(table.id())))
        .toList();
  }

  private static Optional<String> change(
      TableDefinition table, CaptureConfig last, CaptureConfig next) {
    TableId id = table.id();
    if (!last.captures(id) || !last.target(id).equals(next.target(id))) {
      return Optional.of("gets a snapshot into " + next.target(id));
    }
    TargetSpecs before = TargetSpecs.of(table, last);
    TargetSpecs after = TargetSpecs.of(table, next);
    Set<String> keys = new TreeSet<>(before.rules().differences(after.rules()));
    if (keys.isEmpty() && !next.hasRulesOf(last, id)) {
      keys.add("rules");
    }
    List<String> effects = new ArrayList<>();
    if (keys.stream()
            .anyMatch(
                Sets.union(before.rules().layout().keySet(), after.rules().layout().keySet())
                    ::contains)
        || (after.rules().commitTime() && !before.rules().commitTime())) {
      effects.add("its target is rebuilt");
    }
    if (!before.main().names().equals(after.main().names())
        || !before
            .main()
            .mapping()
            .withTimeColumn("")
            .equals(after.main().mapping().withTimeColumn(""))
        || (last.archives(id) && !next.archives(id))) {
      effects.add("it gets a snapshot");
    }
    if (before.logged() != after.logged()) {
      effects.add(after.logged() ? "it gets a changelog" : "its changelog ends");
    }
    return keys.isEmpty() && effects.isEmpty()
        ? Optional.empty()
        : Optional.of(
            (keys.isEmpty() ? "changes" : "has new " + String.join(", ", keys))
                + (effects.isEmpty() ? "" : ": " + String.join(", and ", effects)));
  }
}
