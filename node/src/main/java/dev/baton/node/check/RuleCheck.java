package dev.baton.node.check;

import dev.baton.coordinator.problem.Code;
import dev.baton.coordinator.problem.Problem;
import dev.baton.coordinator.problem.ProblemException;
import dev.baton.coordinator.table.TableId;
import dev.baton.node.check.Section.Part;
import dev.baton.node.clickhouse.ddl.TargetInspector;
import dev.baton.node.config.CaptureConfig;
import dev.baton.node.config.TableRule;
import dev.baton.node.pipeline.catalog.TargetSpecs;
import dev.baton.node.schema.TableDefinition;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;

/** Tries the table rules on the captured tables, and shows what they lead to. */
record RuleCheck(TargetInspector inspector, CaptureConfig capture) {
  Section run(Collection<TableDefinition> tables) {
    List<Finding> findings = new ArrayList<>();
    for (TableRule rule : capture.rules()) {
      if (tables.stream().map(TableDefinition::id).noneMatch(rule::matches)) {
        findings.add(
            Finding.warning(
                Problem.of(
                    Code.SETTING_WRONG,
                    "%s matches no captured table".formatted(rule.key("match")),
                    "Correct it, unless its tables are yet to come.")));
      }
    }
    List<String> statements = statements(tables, problem -> findings.add(Finding.error(problem)));
    return Section.of(Part.RULES, "", "%d targets shaped".formatted(statements.size()), findings)
        .showing(statements);
  }

  /** The CREATE of each target that rules shape, but for those whose rules are refused. */
  List<String> statements(Collection<TableDefinition> tables, Consumer<Problem> refused) {
    List<String> statements = new ArrayList<>();
    Set<TableId> merged =
        TargetSpecs.shared(tables.stream().map(TableDefinition::id).toList(), capture);
    Set<TableId> shown = new HashSet<>();
    for (TableDefinition table : tables) {
      TargetSpecs own = TargetSpecs.of(table, capture);
      TargetSpecs specs =
          inspector.stream().sharesTargets() || merged.contains(own.main().target())
              ? own.merged(inspector.stream().prefix(), List.of())
              : own;
      // The section on tables tells the obstacles.
      if (capture.rules().stream().anyMatch(rule -> rule.matches(table.id()))
          && specs.obstacles(false, target -> Optional.empty()).isEmpty()
          && shown.add(specs.main().target())) {
        try {
          statements.add(inspector.createStatement(specs.written().get(0)));
        } catch (ProblemException e) {
          if (e.problem().scope() != Problem.Scope.TABLE) {
            throw e;
          }
          refused.accept(e.problem());
        }
      }
    }
    return statements;
  }
}
