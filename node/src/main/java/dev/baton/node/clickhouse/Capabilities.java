package dev.baton.node.clickhouse;

import dev.baton.coordinator.table.TableId;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * What one server can do. All that differs between versions of ClickHouse is decided from this.
 *
 * @param settings the names of the query settings that it knows
 * @param identity tells two addresses of one server from two servers
 */
public record Capabilities(
    String version, Set<String> settings, Replication replication, String shard, String identity) {
  /** How tables come to be on all servers. */
  public enum Replication {
    NONE,
    /** By the {@code Replicated} engines. */
    ENGINES,
    /** By shared storage: a plain engine's name gives a {@code Shared} one. */
    SHARED
  }

  static Capabilities of(Server server, Duration timeout) {
    Map<String, String> settings =
        pairs(server, "SELECT name, value FROM system.settings", timeout);
    Map<String, String> macros =
        pairs(server, "SELECT macro, substitution FROM system.macros", timeout);
    String uuid = settings.containsKey(TOKEN) ? "toString(serverUUID())" : "''";
    List<String> facts =
        server
            .select(
                """
                SELECT version(), %s, hostName(), groupArray(data_path)
                FROM system.databases WHERE name = 'default'"""
                    .formatted(uuid),
                timeout)
            .get(0);
    Replication replication = Replication.NONE;
    if ("1".equals(settings.get("cloud_mode"))) {
      replication = Replication.SHARED;
    } else if (macros.containsKey("replica") && hasKeeper(server, timeout)) {
      replication = Replication.ENGINES;
    }
    return new Capabilities(
        facts.get(0),
        Set.copyOf(settings.keySet()),
        replication,
        macros.getOrDefault("shard", ""),
        String.join(" ", facts.subList(1, 4)));
  }

  public static final String TOKEN = "insert_deduplication_token";

  /**
   * Whether it has tokens, and with them {@code input()} and {@code DateTime64}. An older server
   * takes rows only into replicated tables made beforehand, which deduplicate by checksum.
   */
  public boolean modern() {
    return settings.contains(TOKEN);
  }

  public boolean replicates() {
    return replication != Replication.NONE;
  }

  /** With {@code pathOf}, a replicated engine names that table's path in Keeper. */
  String engine(String family, Optional<TableId> pathOf, List<String> columns) {
    List<String> arguments = new ArrayList<>();
    if (replication == Replication.ENGINES && pathOf.isPresent()) {
      String root = shard.isEmpty() ? "/clickhouse/baton/" : "/clickhouse/baton/{shard}/";
      arguments.add(Sql.text(root + Sql.path(pathOf.get())));
      arguments.add(Sql.text("{replica}"));
    }
    columns.forEach(column -> arguments.add(Sql.name(column)));
    return "%s%s(%s)"
        .formatted(
            replication == Replication.ENGINES ? "Replicated" : "",
            family,
            String.join(", ", arguments));
  }

  /**
   * Without the grant this fails. system.tables would answer no, and the targets be unreplicated.
   */
  private static boolean hasKeeper(Server server, Duration timeout) {
    return server.select("EXISTS TABLE system.zookeeper", timeout).get(0).get(0).equals("1");
  }

  private static Map<String, String> pairs(Server server, String sql, Duration timeout) {
    Map<String, String> pairs = new HashMap<>();
    server.select(sql, timeout).forEach(row -> pairs.put(row.get(0), row.get(1)));
    return pairs;
  }
}
