package dev.baton.node.pipeline.catalog;

import dev.baton.node.clickhouse.ddl.TargetSpec;
import dev.baton.node.codec.Filter;
import dev.baton.node.codec.Masking;
import dev.baton.node.config.CaptureConfig;
import dev.baton.node.config.Keep;
import dev.baton.node.config.TableRules;
import dev.baton.node.schema.Column;
import dev.baton.node.schema.TableDefinition;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.BiConsumer;

/** Finds the rules that can't work for a table, as far as that takes no server. */
final class RuleFlaws {
  private RuleFlaws() {}

  /** A phrase for each, which names its key. */
  static List<String> of(TargetSpec spec, CaptureConfig capture, Optional<TableRules> soFar) {
    TableDefinition table = spec.source();
    TableRules rules = capture.rulesOf(table.id());
    List<String> flaws = new ArrayList<>(rules.conflicts());
    BiConsumer<String, String> refuse =
        (name, why) ->
            flaws.add(
                "%s can't work: %s"
                    .formatted(rules.value(name).map(TableRules.Value::key).orElse(name), why));
    try {
      Optional<Filter> unused = spec.mapping().filter(table);
    } catch (IllegalArgumentException e) {
      refuse.accept(TableRules.WHERE, String.valueOf(e.getMessage()));
    }
    for (String name : rules.hashed()) {
      if (soFar.filter(it -> it.hashed().contains(name)).isEmpty()
          && table.columnNames().stream().noneMatch(name::equalsIgnoreCase)) {
        refuse.accept(TableRules.HASH, "the table has no column " + name);
      }
    }
    for (Column column : table.columns()) {
      if (spec.mapping().hashed().contains(column.name()) && !Masking.canHash(column)) {
        refuse.accept(
            TableRules.HASH,
            "%s is %s, which has no one text to hash".formatted(column.name(), column.type()));
      }
    }
    for (String name : rules.shardColumns()) {
      boolean lost =
          soFar.filter(it -> it.shardColumns().contains(name)).isPresent()
              && table.columnNames().stream().noneMatch(name::equalsIgnoreCase);
      if (!lost
          && (table.key().isEmpty() ? spec.names() : table.key())
              .stream().noneMatch(name::equalsIgnoreCase)) {
        refuse.accept(
            TableRules.SHARD,
            table.key().isEmpty()
                ? "the table has no column " + name
                : name
                    + " is not in the table's key, so the versions of a row could lie on different shards");
      }
    }
    if (rules.eraseAfter().isPresent() && capture.keeps(table.id(), Keep.DELETES)) {
      refuse.accept(TableRules.ERASE, "the table keeps its deleted rows");
    }
    return flaws;
  }
}
