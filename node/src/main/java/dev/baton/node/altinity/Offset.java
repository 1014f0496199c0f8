package dev.baton.node.altinity;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.MissingNode;
import dev.baton.coordinator.problem.Code;
import dev.baton.coordinator.problem.ProblemException;
import dev.baton.coordinator.table.TableId;
import dev.baton.node.clickhouse.AdHocQueries;
import dev.baton.node.clickhouse.Sql;
import dev.baton.node.clickhouse.SqlClient;
import dev.baton.node.config.ConnectorSettings;
import dev.baton.node.config.Settings;
import dev.baton.node.mysql.GtidSet;
import dev.baton.node.mysql.MySqlSource;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;

/**
 * The newest row that the connector has stored of its position.
 *
 * @param stamp when it was stored, and its number
 * @param value Debezium's JSON
 */
public record Offset(TableId table, String stamp, String value) {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final int MOST_CONNECTORS = 1000;

  /**
   * Of the connector that the settings name. Empty if there is no offset table, or none that has
   * rows; throws if only other connectors have any.
   */
  public static Optional<Offset> read(Settings settings) {
    ConnectorSettings connector = settings.connector();
    Set<String> others = new TreeSet<>();
    Optional<Offset> found =
        AdHocQueries.each(
                connector.servers(), settings.target(), server -> find(server, settings, others))
            .stream()
            .flatMap(Optional::stream)
            .max(Comparator.comparing(Offset::stamp));
    if (found.isEmpty() && !others.isEmpty()) {
      throw refusal(
          "the connector's table has no offset under the name %s%s, only under %s"
              .formatted(
                  settings.name(),
                  connector.topicPrefix().map(prefix -> " with topic.prefix " + prefix).orElse(""),
                  others),
          "Set name and topic.prefix to those that are meant.");
    }
    return found;
  }

  /**
   * The transactions that are in ClickHouse. Debezium leaves out the one that it was reading, so
   * that one is written again, whole.
   */
  GtidSet gtids() {
    JsonNode json = parse(value);
    if (!json.isObject()) {
      throw refusal(
          "the connector's offset in %s is not JSON".formatted(table),
          "Start Baton without an import, which copies the tables.");
    }
    boolean wantsSnapshot =
        !json.path("snapshot").asText("false").equals("false")
            && !json.path("snapshot_completed").asBoolean();
    if (wantsSnapshot || json.has("incremental_snapshot_collections")) {
      throw refusal(
          "the connector was stopped during a snapshot, so its tables are not whole",
          "Let it finish and stream a change; or start Baton without an import, which copies the tables.");
    }
    try {
      return GtidSet.parse(json.path("gtids").asText(""));
    } catch (IllegalArgumentException e) {
      throw refusal(
          "the connector's offset in %s is damaged: %s".formatted(table, e.getMessage()),
          "Start Baton without an import, which copies the tables.");
    }
  }

  /**
   * The same; or, if it has none or the source may give none, all before the transaction at its
   * file and offset.
   */
  public GtidSet position(MySqlSource source) {
    GtidSet gtids = gtids();
    if (gtids.count() > 0 && source.choose(source.empty()).state().gtids()) {
      return gtids;
    }
    if (source.servers().size() > 1) {
      throw refusal(
          "the connector's offset in %s is a place in one server's binlog, and database.hostname names several"
              .formatted(table),
          "For the import, name only the server that the connector read.");
    }
    try {
      return source.before(parse(value).path("file").asText(""), parse(value).path("pos").asLong());
    } catch (IllegalArgumentException e) {
      throw refusal(
          "the connector's offset in %s is not in the source's binlog: %s"
              .formatted(table, e.getMessage()),
          "Start Baton without an import, which copies the tables.");
    }
  }

  /** As "baton position set" takes it. */
  String text() {
    JsonNode json = parse(value);
    String gtids = json.path("gtids").asText("");
    return gtids.isEmpty() ? json.path("file").asText() + ":" + json.path("pos").asLong() : gtids;
  }

  static ProblemException refusal(String why, String fix) {
    return new ProblemException(Code.IMPORT_REFUSED, why, fix);
  }

  private static Optional<Offset> find(SqlClient server, Settings settings, Set<String> others) {
    for (TableId table : settings.connector().offsetTables()) {
      if (!AdHocQueries.hasColumn(server, table, ConnectorTables.OFFSET_COLUMN)) {
        continue;
      }
      // Most of its tables keep every row that it ever stored.
      String sql =
          "SELECT offset_key, toUnixTimestamp(record_insert_ts), record_insert_seq, offset_val FROM %s ORDER BY record_insert_ts DESC, %srecord_insert_seq DESC LIMIT 1 BY offset_key LIMIT %d"
              .formatted(
                  Sql.name(table),
                  AdHocQueries.hasColumn(server, table, "_version") ? "_version DESC, " : "",
                  MOST_CONNECTORS);
      Map<OffsetKey, Offset> newest = new HashMap<>();
      for (List<String> row : server.select(sql)) {
        newest.putIfAbsent(
            OffsetKey.of(row.get(0)),
            new Offset(table, "%20s %20s".formatted(row.get(1), row.get(2)), row.get(3)));
      }
      Optional<OffsetKey> own =
          OffsetKey.choose(newest.keySet(), settings.name(), settings.connector().topicPrefix());
      if (own.isPresent()) {
        return own.map(newest::get);
      }
      newest.keySet().forEach(key -> others.add(key.toString()));
    }
    return Optional.empty();
  }

  static JsonNode parse(String text) {
    try {
      return JSON.readTree(text);
    } catch (JsonProcessingException e) {
      return MissingNode.getInstance();
    }
  }
}
