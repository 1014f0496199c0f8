package dev.baton.node.mysql;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.regex.Pattern;

/**
 * Finds the transaction at an offset that somebody names. Only a file's events from its start tell
 * where each begins.
 */
final class BinlogListing {
  /** Some releases keep others from logging while they list events. */
  private static final int PAGE = 5000;

  private static final int NO_SUCH_FILE = 1220;
  private static final Pattern BEGINS = Pattern.compile("Gtid(_tagged.*)?|Anonymous_Gtid");
  private static final Set<String> BETWEEN =
      Set.of(
          "Format_desc",
          "Previous_gtids",
          "Gtid_list",
          "Binlog_checkpoint",
          "Start_encryption",
          "Rotate",
          "Stop");

  record Event(String type, String info, long start, long end) {}

  /**
   * Where the transaction at the offset begins, and its first event; or else where that event does,
   * or the file ends.
   */
  record Place(long start, Optional<Event> first) {}

  private BinlogListing() {}

  /**
   * Shows the first event of each transaction before that place, and each event between two. Throws
   * {@link IllegalArgumentException} if there is no such place.
   */
  static Place find(Connection connection, String file, long offset, Consumer<Event> earlier)
      throws SQLException {
    Event open = null;
    long end = BinlogOffset.START;
    for (List<Event> page = page(connection, file, end, 0);
        !page.isEmpty();
        // MariaDB 11.4 doesn't tell where an event within a transaction ends.
        page = page(connection, file, page.get(page.size() - 1).start(), 1)) {
      for (Event event : page) {
        if (BEGINS.matcher(event.type()).matches() || BETWEEN.contains(event.type())) {
          Optional.ofNullable(open).ifPresent(earlier);
          open = event;
        }
        end = event.end();
        if (end > offset && open != null && !event.type().equals("Format_desc")) {
          if (open.type().equals("Previous_gtids")) {
            earlier.accept(open);
          }
          return new Place(
              Math.min(offset, open.start()),
              Optional.of(open).filter(it -> !BETWEEN.contains(it.type())));
        }
      }
    }
    if (end != offset) {
      throw new IllegalArgumentException("%s ends at %d, before %d.".formatted(file, end, offset));
    }
    Optional.ofNullable(open).ifPresent(earlier);
    return new Place(end, Optional.empty());
  }

  private static List<Event> page(Connection connection, String file, long from, int skipped)
      throws SQLException {
    try {
      return Queries.rows(
              connection, "SHOW BINLOG EVENTS IN ? FROM ? LIMIT ?, ?", file, from, skipped, PAGE)
          .stream()
          .map(
              row ->
                  new Event(
                      Queries.field(row, "Event_type"),
                      Queries.field(row, "Info"),
                      Long.parseLong(Queries.field(row, "Pos")),
                      Long.parseLong(Queries.field(row, "End_log_pos"))))
          .toList();
    } catch (SQLException e) {
      if (e.getErrorCode() == NO_SUCH_FILE) {
        throw new IllegalArgumentException(
            "The source can't read the binlog file %s: %s".formatted(file, e.getMessage()), e);
      }
      throw e;
    }
  }
}
