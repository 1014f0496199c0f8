package dev.baton.node.clickhouse.ddl;

import dev.baton.node.clickhouse.Sql;
import dev.baton.node.clickhouse.SqlClient;
import dev.baton.node.codec.Encoding;
import dev.baton.node.codec.TypeMapping;
import dev.baton.node.config.TableRules;
import dev.baton.node.schema.Column;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The types that the table rules give a target's columns. */
record RuledTypes(SqlClient server, TargetSpec spec, RuledLayout ruled) {
  /** Stands for one with the labels of MySQL's column. */
  private static final String OWN_LABELS = "Enum";

  /**
   * By column, the types that a target may lack: since their rule is new, changed or gone, or the
   * column or some of its labels are. Throws the table's problem if a rule can't work.
   */
  Map<String, String> changes(ExistingTarget target) {
    spec.rules()
        .forEach(
            (name, rule) -> {
              if (name.startsWith(TableRules.TYPES) && ruled.changes(name)) {
                String unused =
                    new RuleText(server, spec, rule)
                        .column(name.substring(TableRules.TYPES.length()));
              }
            });
    Map<String, String> types = new HashMap<>();
    for (Column column : spec.columns()) {
      TableRules.Value rule = spec.typeRule(column.name()).orElse(null);
      ExistingTarget.Field field = target.fields().get(column.name());
      boolean changes = ruled.changes(TableRules.TYPES + column.name());
      if (rule == null && changes) {
        types.put(column.name(), TypeMapping.clickHouseType(column));
      } else if (rule != null && rule.text().equalsIgnoreCase(OWN_LABELS)) {
        List<String> present = field == null || changes ? List.of() : labels(field.type());
        if (present.isEmpty() || !present.containsAll(column.labels())) {
          types.put(column.name(), type(column, rule, enumOf(present, column, rule)));
        }
      } else if (rule != null && (changes || field == null)) {
        types.put(column.name(), type(column, rule, rule.text()));
      }
    }
    return types;
  }

  private String type(Column column, TableRules.Value rule, String text) {
    RuleText reader = new RuleText(server, spec, rule);
    String typed = reader.type(text);
    String type = column.nullable() ? WiderType.nullable(typed) : typed;
    if (TypeMapping.holds(type, column)
        || ColumnEncodings.NONE.kept(spec, column, "", type).isPresent()) {
      return type;
    } else if (!Encoding.CHECKED.fits(column, type)) {
      throw reader.refusal(
          "Baton can't write %s, which is %s, as %s"
              .formatted(column.name(), column.type(), typed));
    } else if (spec.source().key().contains(column.name())) {
      throw reader.refusal(
          "%s is in the key, and as %s two keys could become one".formatted(column.name(), typed));
    } else if (spec.source().key().isEmpty()) {
      throw reader.refusal(
          "the table has no key, and its changelog can't sum %s as %s"
              .formatted(column.name(), typed));
    }
    // A changelog beside its table keeps the text.
    return TypeMapping.clickHouseType(column);
  }

  /** Old rows may still have the labels that MySQL has dropped. */
  private String enumOf(List<String> present, Column column, TableRules.Value rule) {
    if (!column.type().equals("enum")) {
      throw new RuleText(server, spec, rule)
          .refusal("%s is no ENUM, so name its labels, as Enum('a', 'b')".formatted(column.name()));
    }
    return "Enum(%s)"
        .formatted(Sql.texts(Stream.concat(present.stream(), column.labels().stream()).toList()));
  }

  private static List<String> labels(String type) {
    return Expressions.tokens(type).stream()
        .filter(it -> it.startsWith("'"))
        .map(Expressions::text)
        .toList();
  }
}
