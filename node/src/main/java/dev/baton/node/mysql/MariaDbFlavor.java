package dev.baton.node.mysql;

import com.google.common.base.CharMatcher;
import dev.baton.v1.History;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * MariaDB numbers the transactions of each domain in the order of its binlog, whichever server
 * wrote them.
 */
final class MariaDbFlavor implements Flavor {
  private static final String GTIDS =
      "SELECT @@global.gtid_slave_pos AS applied, @@global.gtid_binlog_pos AS logged, @@global.server_id AS id";

  @Override
  public History history(Connection connection, boolean offsets) throws SQLException {
    // Each file begins with a list of the GTIDs before it, as in [0-1-42,1-2-7].
    GtidSet purged = new GtidSet();
    for (Map<String, String> event : Queries.rows(connection, "SHOW BINLOG EVENTS LIMIT 3")) {
      if (Queries.field(event, "Event_type").equals("Gtid_list")) {
        purged = GtidSet.parse(CharMatcher.anyOf("[]").trimFrom(Queries.field(event, "Info")));
      }
    }
    Map<String, String> row = Queries.row(connection, GTIDS);
    GtidSet restored = restored(row);
    return new History(
        "server " + Queries.field(row, "id"),
        logged(row).merge(restored),
        purged.merge(restored),
        new GtidSet(),
        true);
  }

  /**
   * The binlog has a transaction before the tables show it. Binlog_snapshot_position is how far
   * they do.
   */
  @Override
  public boolean awaitExecuted(Connection connection, GtidSet transactions) throws SQLException {
    if (!Flavor.await(
        connection,
        same -> {
          Map<String, String> row = Queries.row(same, GTIDS);
          return logged(row).merge(restored(row)).includes(transactions);
        })) {
      return false;
    }
    long end = number(Queries.binlogStatus(connection), "File", "Position");
    return Flavor.await(
        connection,
        same ->
            number(
                    Queries.pairs(same, "SHOW STATUS LIKE 'Binlog_snapshot%'"),
                    "Binlog_snapshot_file",
                    "Binlog_snapshot_position")
                >= end);
  }

  /** A GTID counts once it is logged, which is before its rows show. */
  @Override
  public void awaitCounted(Connection connection) {}

  @Override
  public Located find(Connection connection, String file, long offset) throws SQLException {
    BinlogListing.Place place = BinlogListing.find(connection, file, offset, event -> {});
    return new Located(
        GtidSet.parse(
                Queries.value(connection, "SELECT BINLOG_GTID_POS(?, ?)", file, place.start()))
            .merge(restored(Queries.row(connection, GTIDS))),
        place
            .first()
            .map(event -> Gtid.parse(event.info().replaceAll("(?s).*GTID (\\S+).*", "$1"))),
        place.start() == offset);
  }

  private static GtidSet logged(Map<String, String> row) {
    return GtidSet.parse(Queries.field(row, "logged"));
  }

  /** The domains that a replica has from a backup, and has logged nothing of. */
  private static GtidSet restored(Map<String, String> row) {
    Set<String> known = logged(row).lasts().stream().map(Gtid::origin).collect(Collectors.toSet());
    GtidSet restored = new GtidSet();
    GtidSet.parse(Queries.field(row, "applied")).ranges().stream()
        .filter(range -> !known.contains(range.origin()))
        .forEach(restored::add);
    return restored;
  }

  private static long number(Map<String, String> row, String file, String offset) {
    return new BinlogOffset(
            "", Queries.field(row, file), Long.parseLong(Queries.field(row, offset)))
        .number();
  }
}
