package dev.baton.node.clickhouse.ddl;

import com.google.common.collect.Iterables;
import dev.baton.node.clickhouse.Sql;
import dev.baton.node.codec.Encoding;
import dev.baton.node.schema.Origin;
import dev.baton.node.schema.TableDefinition;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/**
 * Gives a target its source's comments. One that a person wrote there stays until the source's
 * changes.
 */
record Comments(TargetSpec spec, ColumnLineage lineage) {
  private static final String TABLE = TableDefinition.Traits.TABLE;

  /** What could be taken for a marker or for an encoding. */
  private static final Pattern RESERVED = Pattern.compile("baton(?=:|_[0-9a-f]{16})");

  CreateStatement applyTo(CreateStatement statement) {
    CreateStatement next = statement;
    for (Map.Entry<String, String> change : changes(statement.comments()).entrySet()) {
      next = next.withComment(change.getKey(), change.getValue());
    }
    return next;
  }

  /** Of an ALTER, for a target that has these comments. */
  List<String> clauses(Map<String, String> present) {
    return changes(present).entrySet().stream()
        .map(
            it ->
                (it.getKey().equals(TABLE)
                        ? "MODIFY COMMENT "
                        : "COMMENT COLUMN " + Sql.name(it.getKey()) + " ")
                    + Sql.text(it.getValue()))
        .toList();
  }

  private Map<String, String> changes(Map<String, String> present) {
    Map<String, String> changes = new LinkedHashMap<>();
    for (String name : Iterables.concat(List.of(TABLE), spec.names())) {
      String wanted = spec.source().traits().comments().getOrDefault(name, "");
      String before =
          lineage.origin(name) instanceof Origin.Kept kept
              ? lineage.comments().getOrDefault(kept.name(), "")
              : "";
      String now = present.getOrDefault(name, "");
      String next = Encoding.withTagsOf(now, RESERVED.matcher(wanted).replaceAll("baton "));
      if (!next.equals(now) && (!wanted.equals(before) || Encoding.untagged(now).isEmpty())) {
        changes.put(name, next);
      }
    }
    return changes;
  }
}
