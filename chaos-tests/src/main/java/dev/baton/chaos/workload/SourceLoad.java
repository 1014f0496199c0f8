package dev.baton.chaos.workload;

import dev.baton.chaos.stack.MySql;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What MySQL's own counters say of the work that it has done, for anybody.
 *
 * @param rows read from tables, also to find where a range ends
 * @param bytes sent to clients
 * @param locks statements that lock tables or the server
 */
public record SourceLoad(long rows, long bytes, long locks) {
  public static SourceLoad of(MySql mysql) {
    Map<String, String> status =
        mysql
            .rows("SHOW GLOBAL STATUS WHERE variable_name RLIKE '^(Com_|Bytes|Innodb_rows)'")
            .stream()
            .collect(Collectors.toMap(row -> row.get(0), row -> row.get(1)));
    return new SourceLoad(
        Long.parseLong(status.get("Innodb_rows_read")),
        Long.parseLong(status.get("Bytes_sent")),
        Stream.of("Com_flush", "Com_lock_tables", "Com_lock_instance")
            .mapToLong(name -> Long.parseLong(status.get(name)))
            .sum());
  }

  public SourceLoad minus(SourceLoad earlier) {
    return new SourceLoad(rows - earlier.rows, bytes - earlier.bytes, locks - earlier.locks);
  }
}
