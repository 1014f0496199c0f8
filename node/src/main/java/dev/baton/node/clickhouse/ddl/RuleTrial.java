package dev.baton.node.clickhouse.ddl;

import dev.baton.coordinator.problem.Code;
import dev.baton.coordinator.problem.Problem;
import dev.baton.coordinator.problem.ProblemException;
import dev.baton.node.clickhouse.Fault;
import dev.baton.node.clickhouse.Server;
import dev.baton.node.clickhouse.sink.TargetNote;
import dev.baton.node.config.TableRules;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Has ClickHouse judge a table's rules, on a temporary table that ends with the request. */
record RuleTrial(Server server, TargetSpec spec) {
  /** Without Baton's constraints and its replication. */
  String definition() {
    NewTable table = NewTable.like(spec.plainTable(), spec, server);
    CreateStatement statement = table.statement().without(TargetNote.RULES);
    return statement.definition(List.of(), spec.plainEngine(table.layout(statement)));
  }

  /** Throws the table's problem, which names the rules that are refused even on their own. */
  void run() {
    String why = refusal().orElse(null);
    if (why == null) {
      return;
    }
    List<String> keys =
        spec.rules().entrySet().stream()
            .filter(
                rule -> new RuleTrial(server, spec.with(Map.ofEntries(rule))).refusal().isPresent())
            .map(rule -> rule.getValue().key())
            .toList();
    throw new ProblemException(
        new Problem(
            Code.TABLE_UNSUPPORTED,
            spec.source().id(),
            "%s can't work: %s"
                .formatted(keys.isEmpty() ? "its rules together" : String.join(", ", keys), why),
            TableRules.FIX));
  }

  private Optional<String> refusal() {
    return refusal(server, definition());
  }

  /**
   * Why a server refuses such a table. Empty too for a user who may not create temporary tables.
   */
  static Optional<String> refusal(Server server, String definition) {
    try {
      server.unpinned().execute("CREATE TEMPORARY TABLE baton_trial " + definition);
      return Optional.empty();
    } catch (Fault fault) {
      return switch (fault.kind()) {
        case DENIED -> Optional.empty();
        case REJECTED, UNLISTED -> Optional.of(fault.reason());
        default -> throw fault;
      };
    }
  }
}
