package dev.baton.node.clickhouse.sink;

import com.google.common.collect.Streams;
import dev.baton.node.clickhouse.Fault;
import dev.baton.node.clickhouse.Server;
import dev.baton.node.clickhouse.Sql;
import dev.baton.node.targets.EncodedColumn;
import dev.baton.node.targets.Layout;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The text of an insert. */
final class InsertStatement {
  /** What the guards say when they stop an insert. A view's own throwIf has the same error code. */
  private static final String FENCED = "fenced by the Baton ledger";

  private static final String BEHIND =
      "this replica lacks a schema change or a view that Baton expects";

  private InsertStatement() {}

  /**
   * What stands between the table's name and FORMAT.
   *
   * @param fence a SELECT that counts the ledger's rows which still allow this insert
   */
  static String fromInput(Layout layout, Optional<String> fence, Server server) {
    StringJoiner structure = new StringJoiner(", ");
    for (int i = 0; i < layout.types().size(); i++) {
      structure.add("c" + i + " " + layout.types().get(i));
    }
    structure.add("v UInt64").add("d Int8");
    return "%s SELECT %s FROM input(%s)%s"
        .formatted(
            columns(layout),
            values(layout),
            Sql.text(structure.toString()),
            where(
                layout,
                fence,
                server,
                Stream.concat(checks(layout).stream(), ownRows(layout, server).stream()).toList()));
  }

  static String columns(Layout layout) {
    List<String> columns = new ArrayList<>(layout.columns());
    columns.add(layout.versionColumn());
    columns.add(layout.flagColumn());
    layout.tenant().ifPresent(tenant -> columns.add(tenant.column()));
    return "(" + Sql.names(columns) + ")";
  }

  /**
   * The guards. A replica that is behind with a schema change would put the values into other
   * columns, and one that lacks a view would keep them from it. A table without the marker is not
   * this cluster's.
   */
  static String where(Layout layout, Optional<String> fence, Server server, List<String> checks) {
    StringJoiner guards = new StringJoiner(" AND ", " WHERE ", "").setEmptyValue("");
    fence.ifPresent(count -> guards.add(guard(count, FENCED)));
    if (layout.marker().exists()) {
      guards.add(
          guard(
              "SELECT count() FROM system.tables WHERE %s AND length(dependencies_table) >= %d"
                  .formatted(
                      TargetTables.isMarked(layout), server.views().readers(layout.target())),
              BEHIND));
    }
    checks.forEach(guards::add);
    return guards.toString();
  }

  static boolean isFenced(Fault fault) {
    return says(fault, FENCED);
  }

  static boolean isBehind(Fault fault) {
    return says(fault, BEHIND);
  }

  private static boolean says(Fault fault, String message) {
    return fault.kind() == Fault.Kind.REJECTED && fault.reason().contains("Exception: " + message);
  }

  private static String guard(String count, String message) {
    return "NOT throwIf((%s) = 0, %s)".formatted(count, Sql.text(message));
  }

  /** The conditions that throw for a value which the target would change. */
  private static List<String> checks(Layout layout) {
    return IntStream.range(0, layout.columns().size())
        .boxed()
        .flatMap(
            at ->
                Optional.ofNullable(layout.kept().get(layout.columns().get(at)))
                    .flatMap(it -> it.guard("c" + at))
                    .stream())
        .toList();
  }

  /** The condition that picks a shard's own rows, if it is sent those of all. */
  private static Optional<String> ownRows(Layout layout, Server server) {
    return layout
        .sharding()
        .filter(it -> RowSplitter.leavesToServers(layout))
        .map(
            sharding ->
                ShardSql.isOn(
                    sharding,
                    Streams.zip(
                            sharding.columns().stream(),
                            sharding.types().stream(),
                            (name, type) ->
                                "CAST(%s, %s)"
                                    .formatted(
                                        value(layout, layout.columns().indexOf(name)),
                                        Sql.text(type)))
                        .toList(),
                    server.topology().shard()));
  }

  private static String value(Layout layout, int at) {
    EncodedColumn kept = layout.kept().get(layout.columns().get(at));
    return kept == null ? "c" + at : kept.write("c" + at);
  }

  private static String values(Layout layout) {
    String source = layout.tenant().map(it -> ", " + Sql.text(it.source())).orElse("");
    if (layout.kept().isEmpty()) {
      return "*" + source;
    }
    StringJoiner values = new StringJoiner(", ", "", ", v, d" + source);
    for (int i = 0; i < layout.columns().size(); i++) {
      values.add(value(layout, i));
    }
    return values.toString();
  }
}
