package dev.baton.node.clickhouse.ddl;

import com.google.common.collect.Maps;
import dev.baton.coordinator.table.TableId;
import dev.baton.node.schema.TableDefinition;
import dev.baton.node.targets.DdlStep;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Works out what tables will be like once deferred DDL steps have run, so that later steps can be
 * planned before then. Like their execution, it passes over those that the markers show to be done.
 */
final class DeferredDdlForecast {
  private DeferredDdlForecast() {}

  /** Changes {@code tables}, which has those of the steps' names that exist. */
  static void apply(List<DdlStep> steps, Map<TableId, ExistingTarget> tables) {
    for (DdlStep given : steps) {
      DdlStep step = given instanceof DdlStep.Reshard reshard ? reshard.rebuild() : given;
      ExistingTarget found = tables.get(step.names().get(0));
      if (step instanceof DdlStep.Move move) {
        move(move, tables);
      } else if (step instanceof DdlStep.Create create
          && (found == null || found.marker().sameTable(create.replaces()))) {
        tables.put(
            create.target(),
            ExistingTarget.declared(create.target(), create.view(), create.definition()));
      } else if (step instanceof DdlStep.Alter alter
          && found != null
          && found.marker().equals(alter.from())) {
        tables.put(alter.target(), altered(found, alter));
      } else if (step instanceof DdlStep.Retire retire
          && found != null
          && found.marker().sameTable(retire.marker())) {
        tables.remove(retire.target());
      }
    }
  }

  private static void move(DdlStep.Move step, Map<TableId, ExistingTarget> tables) {
    List<ExistingTarget> moved = new ArrayList<>();
    for (DdlStep.NameChange change : step.nameChanges()) {
      for (TableId name : step.names()) {
        ExistingTarget table = tables.get(name);
        if (table != null && table.marker().sameTable(change.marker())) {
          tables.remove(name);
          moved.add(table.as(change.to(), table.marker()));
        }
      }
    }
    moved.forEach(table -> tables.put(table.id(), table));
  }

  private static ExistingTarget altered(ExistingTarget table, DdlStep.Alter step) {
    CreateStatement statement = CreateStatement.of(table.statement());
    for (String clause : step.clauses()) {
      statement = after(statement, Expressions.words(clause));
    }
    return ExistingTarget.declared(
        table.id(),
        false,
        statement.definition(step.to(), statement.clause(CreateStatement.ENGINE)));
  }

  /** Knows the clauses of {@link InPlaceAlter} and {@link Comments}. */
  private static CreateStatement after(CreateStatement table, List<String> words) {
    String name = Expressions.unquote(words.get(2));
    List<String> order = new ArrayList<>(table.columns().keySet());
    Map<String, String> columns = new HashMap<>(table.columns());
    List<String> others = new ArrayList<>(table.others());
    switch (words.get(0) + " " + words.get(1)) {
      case "COMMENT COLUMN" -> {
        return table.withComment(name, Expressions.text(words.get(3)));
      }
      case "MODIFY COMMENT" -> {
        return table.withComment(TableDefinition.Traits.TABLE, Expressions.text(words.get(2)));
      }
      case "ADD CONSTRAINT" -> others.add(String.join(" ", words.subList(1, words.size())));
      case "MODIFY SETTING" -> {
        return table.withSetting(String.join(" ", words.subList(2, words.size())));
      }
      case "DROP COLUMN" -> order.remove(name);
      case "RENAME COLUMN" -> {
        Map<String, String> names = Map.of(name, Expressions.unquote(words.get(4)));
        order.replaceAll(it -> names.getOrDefault(it, it));
        columns.put(names.get(name), columns.get(name));
        columns.replaceAll((column, rest) -> type(rest) + Expressions.renamed(tuning(rest), names));
        others.replaceAll(other -> Expressions.renamed(other, names));
      }
      case "ADD COLUMN", "MODIFY COLUMN" -> {
        int end = place(order, name, words);
        String kept = words.get(0).equals("ADD") ? "" : tuning(columns.getOrDefault(name, ""));
        columns.put(name, String.join(" ", words.subList(3, end)) + kept);
      }
      default ->
          others.removeIf(
              other -> Expressions.words(other).subList(0, 2).equals(words.subList(1, 3)));
    }
    return new CreateStatement(
        Maps.toMap(order, column -> columns.getOrDefault(column, "")), others, table.clauses());
  }

  /**
   * Puts a column where its clause says, and tells at which word that part of the clause begins.
   */
  private static int place(List<String> order, String name, List<String> words) {
    int last = words.size() - 1;
    boolean first = words.get(last).equals("FIRST");
    if (!first && !words.get(last - 1).equals("AFTER")) {
      return words.size();
    }
    order.remove(name);
    order.add(first ? 0 : order.indexOf(Expressions.unquote(words.get(last))) + 1, name);
    return first ? last : last - 1;
  }

  private static String type(String definition) {
    return Expressions.words(definition).get(0);
  }

  private static String tuning(String definition) {
    return definition.substring(type(definition).length());
  }
}
