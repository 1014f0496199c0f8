package dev.baton.node.mysql;

import com.google.common.collect.Lists;
import dev.baton.v1.History;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;

/** MySQL names a transaction by its GTID, and unless {@code gtid_mode} is ON, may give it none. */
final class MySqlFlavor implements Flavor {
  /** A transaction moves from gtid_owned to gtid_executed, so that is the order of reading. */
  private static final String GTIDS =
      "SELECT @@global.gtid_owned AS owned, @@global.gtid_executed AS executed, @@global.gtid_purged AS purged, @@global.gtid_mode AS mode, @@global.server_uuid AS uuid";

  /**
   * Commits end group by group. A logged transaction is in the present group or the next, and one
   * more is a margin.
   */
  private static final int COMMIT_GROUPS = 3;

  @Override
  public History history(Connection connection, boolean offsets) throws SQLException {
    Map<String, String> row = Queries.row(connection, GTIDS);
    if (!offsets && isOn(row)) {
      return history(row, new GtidSet(), new GtidSet());
    }
    String uuid = Queries.field(row, "uuid");
    // A stream that starts at this offset never sees the GTIDs before it, so they are read after
    // it.
    GtidSet logged = end(connection, uuid);
    awaitCounted(connection);
    String oldest =
        Queries.field(Queries.row(connection, "SHOW BINLOG EVENTS LIMIT 1"), "Log_name");
    History all =
        history(
            Queries.row(connection, GTIDS),
            logged,
            new BinlogOffset(uuid, oldest, BinlogOffset.START).before());
    // Only if it was on before the offset was read, does each transaction after that have a GTID.
    return new History(uuid, all.executed(), all.purged(), all.committing(), isOn(row));
  }

  @Override
  public boolean awaitExecuted(Connection connection, GtidSet transactions) throws SQLException {
    if (!transactions.hasOffsets()) {
      return transactions.count() == 0 || awaitGtids(connection, transactions);
    }
    Map<String, String> row = Queries.row(connection, GTIDS);
    GtidSet gtids = transactions.withoutOffsets();
    return end(connection, Queries.field(row, "uuid")).merge(gtids).includes(transactions)
        && (set(row, "executed").includes(gtids) || awaitGtids(connection, gtids))
        && awaitAnonymous(connection);
  }

  /** A commit shows in the tables a moment before its GTID turns from owned to executed. */
  @Override
  public void awaitCounted(Connection connection) throws SQLException {
    GtidSet owned = set(Queries.row(connection, "SELECT @@global.gtid_owned AS owned"), "owned");
    // One that takes longer is still being applied by a replica, and shows nothing yet.
    boolean unused = awaitExecuted(connection, owned);
  }

  @Override
  public Located find(Connection connection, String file, long offset) throws SQLException {
    String uuid = Queries.value(connection, "SELECT @@global.server_uuid");
    GtidSet gtids = new GtidSet();
    BinlogListing.Place place =
        BinlogListing.find(
            connection,
            file,
            offset,
            event -> {
              if (event.type().equals("Previous_gtids")) {
                GtidSet.parse(event.info()).ranges().forEach(gtids::add);
              } else {
                gtidOf(event).ifPresent(gtids::add);
              }
            });
    BinlogOffset start = new BinlogOffset(uuid, file, place.start());
    return new Located(
        gtids.merge(start.before()),
        place.first().map(event -> gtidOf(event).orElse(new Gtid(start.origin(), start.number()))),
        place.start() == offset);
  }

  /** As {@link MySqlServer#fileOf}. */
  static BinlogOffset fileOf(Connection connection, GtidSet gtids) throws SQLException {
    String file = "";
    for (Map<String, String> log : Lists.reverse(Queries.rows(connection, "SHOW BINARY LOGS"))) {
      file = Queries.field(log, "Log_name");
      GtidSet earlier =
          set(Queries.row(connection, "SHOW BINLOG EVENTS IN ? LIMIT 1, 1", file), "Info");
      if (gtids.minus(earlier).count() == gtids.count()) {
        break;
      }
    }
    return new BinlogOffset("", file, BinlogOffset.START);
  }

  /** From SET @@SESSION.GTID_NEXT= 'uuid:42'. */
  private static Optional<Gtid> gtidOf(BinlogListing.Event event) {
    return event.type().startsWith("Gtid")
        ? Optional.of(Gtid.parse(event.info().replaceAll("^[^']*'|'$", "")))
        : Optional.empty();
  }

  /**
   * The binlog has a transaction before the tables show it: for seconds, if a semi-synchronous
   * replica is slow. Without a GTID, only the count of such transactions tells. On a busy server
   * that may never be zero, but it falls as each group of commits ends.
   */
  private static boolean awaitAnonymous(Connection connection) throws SQLException {
    List<Long> counts = new ArrayList<>();
    return Flavor.await(
        connection,
        same -> {
          counts.add(
              Long.parseLong(
                  Queries.field(
                      Queries.row(
                          same, "SHOW GLOBAL STATUS LIKE 'Ongoing_anonymous_transaction_count'"),
                      "Value")));
          return counts.get(counts.size() - 1) == 0
              || IntStream.range(1, counts.size())
                      .filter(i -> counts.get(i) < counts.get(i - 1))
                      .count()
                  >= COMMIT_GROUPS;
        });
  }

  private static boolean awaitGtids(Connection connection, GtidSet gtids) throws SQLException {
    return Queries.value(
            connection,
            "SELECT WAIT_FOR_EXECUTED_GTID_SET(?, ?)",
            gtids.toString(),
            PATIENCE.toSeconds())
        .equals("0");
  }

  private static GtidSet end(Connection connection, String uuid) throws SQLException {
    Map<String, String> status = Queries.binlogStatus(connection);
    return new BinlogOffset(
            uuid, Queries.field(status, "File"), Long.parseLong(Queries.field(status, "Position")))
        .before();
  }

  private static History history(Map<String, String> row, GtidSet logged, GtidSet gone) {
    return new History(
        Queries.field(row, "uuid"),
        logged.merge(set(row, "executed")),
        gone.merge(set(row, "purged")),
        set(row, "owned"),
        isOn(row));
  }

  private static boolean isOn(Map<String, String> row) {
    return Queries.field(row, "mode").equals("ON");
  }

  /** gtid_owned names each transaction's thread too. */
  private static GtidSet set(Map<String, String> row, String name) {
    return GtidSet.parse(Queries.field(row, name).replaceAll("#\\d+", ""));
  }
}
