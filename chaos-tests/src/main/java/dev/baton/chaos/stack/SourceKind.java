package dev.baton.chaos.stack;

import dev.baton.chaos.process.Failure;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A kind of source that stacks can run.
 *
 * @param release of MySQL, or {@code mariadb} for Debian's
 */
public record SourceKind(String release, boolean gtids) {
  public static final SourceKind MARIADB = new SourceKind("mariadb", true);
  public static final SourceKind MYSQL_57 = new SourceKind("5.7", true);
  public static final SourceKind MYSQL_80 = new SourceKind("8.0", true);
  public static final SourceKind MYSQL = new SourceKind("8.4", true);

  private static final Pattern NAME = Pattern.compile("mariadb|(\\d+(?:\\.\\d+){1,2})(-nogtid)?");

  /** The one that {@code BATON_MYSQL} names. */
  public static SourceKind usual() {
    return parse(System.getenv().getOrDefault("BATON_MYSQL", MYSQL.release));
  }

  public static SourceKind parse(String text) {
    Matcher name = NAME.matcher(text);
    if (!name.matches()) {
      throw new Failure(
          "'"
              + text
              + "' is no source. Name a release of MySQL, such as 8.0 or 5.7-nogtid, or mariadb.");
    }
    return name.group(1) == null ? MARIADB : new SourceKind(name.group(1), name.group(2) == null);
  }

  public SourceKind withoutGtids() {
    return new SourceKind(release, false);
  }

  public boolean mariaDb() {
    return equals(MARIADB);
  }

  public boolean isMySql57() {
    return release.startsWith("5.");
  }

  public boolean isMySql8() {
    return !mariaDb() && !isMySql57();
  }

  /** Nothing is synced: the data survives the server's death, though not the machine's. */
  List<String> options() {
    List<String> options =
        new ArrayList<>(
            List.of(
                // MySQL's usual default, which conda-forge's build changes.
                "--character-set-server=utf8mb4",
                "--log-bin=binlog",
                "--binlog-ignore-db=" + MySql.UNLOGGED,
                "--relay-log=relay",
                "--sync-binlog=0",
                "--innodb-flush-log-at-trx-commit=2",
                "--innodb-flush-method=nosync",
                "--innodb-doublewrite=OFF",
                "--innodb-buffer-pool-size=512M",
                "--max-connect-errors=1000000",
                "--max-connections=500"));
    if (!mariaDb()) {
      options.add("--secure-file-priv=NULL");
      options.addAll(
          gtids ? List.of("--gtid-mode=ON", "--enforce-gtid-consistency=ON") : List.of());
    }
    options.addAll(
        isMySql8()
            // The log's writers spin while they wait, and there is no spare core.
            ? List.of(
                "--collation-server=utf8mb4_0900_ai_ci",
                "--tls-version=",
                "--mysqlx=OFF",
                "--loose-innodb-log-writer-threads=OFF")
            : List.of(
                "--binlog-format=ROW",
                "--log-slave-updates",
                "--skip-ssl",
                "--max-allowed-packet=64M"));
    return options;
  }

  /** As {@link #parse} takes it. */
  @Override
  public String toString() {
    return release + (gtids ? "" : "-nogtid");
  }
}
