package dev.baton.chaos.stack;

import dev.baton.chaos.process.Address;
import dev.baton.chaos.process.Await;
import dev.baton.chaos.process.Child;
import dev.baton.chaos.process.Folders;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Sets up a server of MySQL or MariaDB. */
final class NativeMySql {
  /**
   * For each release, a data folder that no server has run on. Copying it is much quicker than
   * making another.
   */
  private static final Map<String, Path> BLANKS = new HashMap<>();

  private NativeMySql() {}

  /** Puts empty data into a folder. */
  static void fill(SourceKind kind, Downloads downloads, Path folder, Path log) {
    Child.start(
            "Copying data",
            List.of(
                "cp",
                "-R",
                blank(kind, downloads, log).toString(),
                folder.resolve("data").toString()),
            log)
        .awaitSuccess(Await.PATIENCE);
  }

  /** A server on the data in a folder. Its port is also its id, so no two have the same. */
  static NativeServer server(
      String name,
      SourceKind kind,
      Downloads downloads,
      Path folder,
      Address address,
      Path logs,
      List<String> options) {
    List<String> mysqld = mysqld(kind, downloads, folder.resolve("data"));
    mysqld.addAll(
        List.of(
            "--bind-address=" + address.host(),
            "--port=" + address.port(),
            "--server-id=" + address.port(),
            // Relative to the data folder, since a socket's path may have only 103 bytes.
            "--socket=mysql.sock",
            "--pid-file=mysql.pid",
            "--tmpdir=" + folder));
    mysqld.addAll(kind.options());
    mysqld.addAll(options);
    return new NativeServer(name, address, mysqld, logs, MySql::answers);
  }

  private static synchronized Path blank(SourceKind kind, Downloads downloads, Path log) {
    return BLANKS.computeIfAbsent(
        kind.release(),
        unused -> {
          Path folder = Folders.temporary();
          Path data = folder.resolve("data");
          String accounts =
              "ALTER USER root@localhost IDENTIFIED BY '"
                  + MySql.ROOT_PASSWORD
                  + "';\n"
                  + MySql.CREATE_USER;
          List<String> initialize;
          if (kind.mariaDb()) {
            Path home = downloads.source(kind);
            Path script =
                Folders.write(
                    folder.resolve("accounts.sql"),
                    "FLUSH PRIVILEGES;\nDROP USER root@'127.0.0.1';\n" + accounts);
            initialize = new ArrayList<>(DebianPackages.environment(home.resolveSibling("")));
            initialize.addAll(
                List.of(
                    home.resolve("bin/mariadb-install-db").toString(),
                    "--no-defaults",
                    "--basedir=" + home,
                    "--datadir=" + data,
                    "--auth-root-authentication-method=normal",
                    "--skip-test-db",
                    "--innodb-log-file-size=32M",
                    "--extra-file=" + script));
          } else {
            initialize = mysqld(kind, downloads, data);
            initialize.addAll(
                List.of(
                    "--initialize-insecure",
                    "--innodb-flush-method=nosync",
                    "--innodb-doublewrite=OFF",
                    "--init-file=" + Folders.write(folder.resolve("accounts.sql"), accounts)));
          }
          Child.start("Initializing " + kind, initialize, log).awaitSuccess(Await.PATIENCE);
          // It holds the UUID, which each server must draw for itself.
          Folders.delete(data.resolve("auto.cnf"));
          return data;
        });
  }

  private static List<String> mysqld(SourceKind kind, Downloads downloads, Path data) {
    Path home = downloads.source(kind);
    List<String> command =
        new ArrayList<>(
            kind.mariaDb() ? DebianPackages.environment(home.resolveSibling("")) : List.of());
    command.add(home.resolve(kind.mariaDb() ? "sbin/mariadbd" : "bin/mysqld").toString());
    command.addAll(List.of("--no-defaults", "--basedir=" + home, "--datadir=" + data));
    if (kind.isMySql57()) {
      // Or conda-forge's build gives errors no text.
      command.add("--lc-messages-dir=" + home.resolve("share/mysql"));
    }
    if (System.getProperty("user.name").equals("root")) {
      command.add("--user=root");
    }
    return command;
  }
}
