package dev.baton.node.sink;

import dev.baton.node.clickhouse.Capabilities;
import dev.baton.node.clickhouse.Sql;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.TreeMap;

/** The text and the settings of an insert. */
final class InsertStatement {
  /** What the fence says when it stops an insert. A view's own throwIf has the same error code. */
  static final String FENCED = "fenced by the Baton ledger";

  private static final String QUORUM_TIMEOUT_MS = "10000";

  private InsertStatement() {}

  /**
   * What stands between INSERT INTO and FORMAT.
   *
   * @param fence a SELECT that counts the ledger's rows which still allow this insert
   */
  static String into(Layout layout, Optional<String> fence, Capabilities server) {
    if (!server.modern()) {
      return target(layout);
    }
    StringJoiner structure = new StringJoiner(", ");
    for (int i = 0; i < layout.types().size(); i++) {
      structure.add("c" + i + " " + layout.types().get(i));
    }
    structure.add("v UInt64").add("d Int8");
    return "%s SELECT %s FROM input(%s)%s"
        .formatted(
            target(layout),
            values(layout),
            Sql.text(structure.toString()),
            where(layout, fence, server));
  }

  private static String values(Layout layout) {
    if (layout.kept().isEmpty()) {
      return "*";
    }
    StringJoiner values = new StringJoiner(", ", "", ", v, d");
    for (int i = 0; i < layout.columns().size(); i++) {
      Kept kept = layout.kept().get(layout.columns().get(i));
      values.add(kept == null ? "c" + i : kept.write("c" + i));
    }
    return values.toString();
  }

  static String target(Layout layout) {
    List<String> columns = new ArrayList<>(layout.columns());
    columns.add(layout.versionColumn());
    columns.add(layout.flagColumn());
    return Sql.name(layout.target()) + " (" + Sql.names(columns) + ")";
  }

  /** A replica that is behind with a schema change would put the values into other columns. */
  static String where(Layout layout, Optional<String> fence, Capabilities server) {
    List<String> counts = new ArrayList<>(fence.stream().toList());
    if (server.replicates() && layout.marker().exists()) {
      counts.add(
          "SELECT count() FROM system.tables WHERE %s AND position(create_table_query, %s) > 0"
              .formatted(Sql.is(layout.target(), "name"), Sql.text(layout.marker() + " ")));
    }
    return counts.isEmpty()
        ? ""
        : " WHERE NOT throwIf((%s) = 0, %s)"
            .formatted(String.join(") = 0 OR (", counts), Sql.text(FENCED));
  }

  /**
   * Pins all that a user's profile could change, since a retry is known only if it is cut into the
   * same blocks.
   *
   * @param token empty for copied rows, which would push the stream's tokens out of the window
   */
  static Map<String, String> settings(
      long rows, Optional<String> token, int quorum, Capabilities server) {
    Map<String, String> settings = new TreeMap<>();
    String oneBlock = Long.toString(rows + 1L);
    settings.put("max_block_size", oneBlock);
    settings.put("max_insert_block_size", oneBlock);
    settings.put("min_insert_block_size_rows", oneBlock);
    for (String off :
        List.of(
            "async_insert",
            "min_insert_block_size_bytes",
            "max_insert_block_size_bytes",
            "input_format_max_block_size_bytes",
            "input_format_max_block_wait_ms",
            "min_insert_block_size_rows_for_materialized_views",
            "min_insert_block_size_bytes_for_materialized_views",
            "max_partitions_per_insert_block",
            "materialized_views_ignore_errors",
            "input_format_allow_errors_num",
            "input_format_allow_errors_ratio",
            "use_query_cache")) {
      settings.put(off, "0");
    }
    settings.put("max_threads", "1");
    settings.put("max_insert_threads", "1");
    settings.put("insert_quorum", quorum > 1 ? Integer.toString(quorum) : "0");
    settings.put("insert_quorum_timeout", QUORUM_TIMEOUT_MS);
    boolean once = token.isPresent();
    settings.put("insert_deduplicate", once ? "1" : "0");
    settings.put("deduplicate_blocks_in_dependent_materialized_views", once ? "1" : "0");
    settings.put("deduplicate_insert", once ? "enable" : "disable");
    settings.put("deduplicate_insert_select", once ? "enable_when_possible" : "disable");
    token.ifPresent(value -> settings.put(Capabilities.TOKEN, value));
    settings.keySet().retainAll(server.settings());
    return settings;
  }
}
