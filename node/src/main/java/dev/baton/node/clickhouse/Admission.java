package dev.baton.node.clickhouse;

import dev.baton.coordinator.problem.Code;
import dev.baton.coordinator.problem.ProblemException;
import java.time.Duration;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Refuses the addresses and servers on which Baton's promises would not hold. */
final class Admission {
  private static final int OLDEST_YEAR = 24;
  private static final int OLDEST_MONTH = 8;
  private static final Pattern VERSION = Pattern.compile("(\\d{1,4})\\.(\\d{1,4})\\b");

  /**
   * These show whether a proxy passes settings on. Without the second, the ledger has no
   * compare-and-set.
   */
  private static final Map<String, String> SETTINGS =
      Map.of("insert_quorum_timeout", "7", "keeper_map_strict_mode", "1");

  private Admission() {}

  /** Its version. Throws if that is too old; every version understands the question. */
  static String requireVersion(SqlClient client, Duration timeout) {
    String version = client.select("SELECT version()", timeout).get(0).get(0);
    if (!isSupported(version)) {
      throw new ProblemException(
          Code.CLICKHOUSE_MISCONFIGURED,
          "ClickHouse at %s is version %s, and Baton needs %d.%d or later: older ones can lose a materialized view's rows, or let a late DELETE reach another table"
              .formatted(client.replica(), version, OLDEST_YEAR, OLDEST_MONTH),
          "Upgrade ClickHouse.");
    }
    return version;
  }

  static boolean isSupported(String version) {
    Matcher release = VERSION.matcher(version);
    if (!release.lookingAt()) {
      return false;
    }
    int year = Integer.parseInt(release.group(1));
    return year > OLDEST_YEAR
        || (year == OLDEST_YEAR && Integer.parseInt(release.group(2)) >= OLDEST_MONTH);
  }

  /** Throws if something between Baton and the server drops or replaces the URL's parameters. */
  static void requireParameters(SqlClient client, Duration timeout) {
    Map<String, String> sent =
        SqlClient.merged(SETTINGS, Map.of(SqlClient.QUERY_ID, "baton-" + UUID.randomUUID()));
    Set<String> dropped = new TreeSet<>(sent.keySet());
    String sql =
        "SELECT name, value FROM system.settings WHERE changed UNION ALL SELECT 'query_id', queryID()";
    client.rows(sql, sent, timeout).stream()
        .filter(row -> row.get(1).equals(sent.get(row.get(0))))
        .forEach(row -> dropped.remove(row.get(0)));
    if (!checksSessions(client, timeout)) {
      dropped.add("session_check");
    }
    if (!dropped.isEmpty()) {
      throw new ProblemException(
          Code.CLICKHOUSE_MISCONFIGURED,
          "a proxy at %s drops or replaces the parameters %s, without which rows can be lost or repeated"
              .formatted(client.replica(), String.join(", ", dropped)),
          "Give Baton the servers' own addresses, or a proxy that passes the URL on unchanged. chproxy does not.");
    }
  }

  /** Throws if servers of two shards would be taken for each other. */
  static void requireOtherData(Server known, Server found) {
    if (known.replica().equals(found.replica()) && !known.isLost()) {
      throw new ProblemException(
          Code.CLICKHOUSE_MISCONFIGURED,
          found.replica() + " leads to servers of several shards",
          "List each server, or a load balancer for each shard.");
    }
    if (known.capabilities().replicates()
        && found.capabilities().replicates()
        && known.capabilities().shard().equals(found.capabilities().shard())
        && !known.isLost()) {
      throw new ProblemException(
          Code.CLICKHOUSE_MISCONFIGURED,
          "%s and %s are in different shards of clickhouse.cluster, and have the same macro {shard}"
              .formatted(known.replica(), found.replica()),
          "Give each shard a {shard} of its own, or their tables would replicate to each other.");
    }
  }

  /** Throws unless the two are one server, or replicas of each other. */
  static void requireSameData(Server known, Server found, Duration timeout) {
    Capabilities one = known.capabilities();
    Capabilities other = found.capabilities();
    boolean replicate = one.replicates() && other.replicates();
    String both =
        known.replica().equals(found.replica())
            ? "two servers behind " + found.replica()
            : known.replica() + " and " + found.replica();
    if (replicate && !one.shard().equals(other.shard())) {
      throw new ProblemException(
          Code.CLICKHOUSE_MISCONFIGURED,
          both + " belong to different shards",
          "Set clickhouse.cluster to a cluster that has those shards, or list only the replicas of one.");
    }
    if (known.identity().equals(found.identity())
        || (replicate && !one.name().equals(other.name()))
        || !isStillThere(known, timeout)) {
      return;
    }
    throw replicate
        ? new ProblemException(
            Code.CLICKHOUSE_MISCONFIGURED,
            "%s have the same macro {replica}, %s".formatted(both, one.name()),
            "Give each replica a name of its own.")
        : new ProblemException(
            Code.CLICKHOUSE_MISCONFIGURED,
            both + " are different servers that do not replicate",
            "List one server, or give each a Keeper and the macro {replica}.");
  }

  private static boolean checksSessions(SqlClient client, Duration timeout) {
    try {
      client.execute("SELECT 1", PinnedClient.in("baton-" + UUID.randomUUID()), timeout);
      return false;
    } catch (Fault fault) {
      if (!fault.is(PinnedClient.SESSION_NOT_FOUND)) {
        throw fault;
      }
      return true;
    }
  }

  /** It may have been replaced since it last answered. One that returns is compared then. */
  private static boolean isStillThere(Server server, Duration timeout) {
    try {
      return !server.select("SELECT 1", timeout).isEmpty();
    } catch (ProblemException gone) {
      return false;
    }
  }
}
