package dev.baton.node.clickhouse.ddl;

import dev.baton.node.clickhouse.SqlClient;
import dev.baton.node.schema.Column;
import dev.baton.node.schema.ExactDates;
import dev.baton.node.targets.Layout;
import dev.baton.node.targets.Mapping;
import dev.baton.node.targets.Marker;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * The table that is built for a target: to take a free name, or the place of one that can't be
 * altered.
 */
record NewTable(ColumnDiff change, RuledLayout ruled) {
  /**
   * For a free name, shaped like a table that holds no rows. Throws the table's problem if a rule
   * can't work.
   */
  static NewTable like(ExistingTarget model, TargetSpec spec, SqlClient server) {
    List<String> own = model.ownNames(spec, spec.standard(Marker.NONE));
    // Whatever it was sent, and the source now lacks, is gone. Those columns' types don't matter.
    List<Column> gone =
        model.fields().entrySet().stream()
            .filter(
                it ->
                    !it.getValue().computed()
                        && !own.contains(it.getKey())
                        && !spec.names().contains(it.getKey()))
            .filter(it -> it.getValue().defaultExpression().matches("(CAST\\(.*)?"))
            .map(it -> ExactDates.companion(it.getKey()))
            .toList();
    RuledLayout ruled = new RuledLayout(server, spec, model.statement());
    return new NewTable(
        new ColumnDiff(
            model,
            own,
            ColumnEncodings.of(model, Map.of()),
            spec,
            new ColumnLineage(gone, List.of(), Map.of(), true, Mapping.PLAIN, Map.of(), Set.of()),
            "",
            new RuledTypes(server, spec, ruled).changes(model)),
        ruled);
  }

  CreateStatement statement() {
    return new Comments(change.spec, change.lineage)
        .applyTo(ruled.applyTo(new Rebuild(change).createStatement(), change.standardOrder()));
  }

  /** {@code statement} is this one's. */
  Layout layout(CreateStatement statement) {
    TargetSpec spec = change.spec;
    return spec.layout(
            statement.identity(spec.names()),
            change.nameAfter(change.own.get(0)),
            change.nameAfter(change.own.get(1)),
            Marker.fresh())
        .keeping(change.encoded)
        .with(change.mapping());
  }
}
