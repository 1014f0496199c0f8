package dev.baton.chaos.stack;

import dev.baton.chaos.process.Address;
import dev.baton.chaos.process.Await;
import dev.baton.chaos.process.Child;
import dev.baton.chaos.process.Folders;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Sets up a MySQL server from conda-forge's build. */
final class NativeMySql {
  /** A data folder that no server has run on. Copying it is much quicker than making another. */
  private static @Nullable Path blank;

  private NativeMySql() {}

  /** Fills the data folder. The server's port is also its id, so no two have the same. */
  static NativeServer create(String name, Path home, Path folder, Path logs, List<String> options) {
    Address address = Address.free();
    Path log = logs.resolve(name + ".log");
    Path data = folder.resolve("data");
    Child.start(name, List.of("cp", "-R", blank(home, log).toString(), data.toString()), log)
        .awaitSuccess(Await.PATIENCE);

    List<String> mysqld = mysqld(home, data);
    mysqld.addAll(
        List.of(
            "--bind-address=" + address.host(),
            "--port=" + address.port(),
            "--server-id=" + address.port(),
            // Relative to the data folder, since a socket's path may have only 103 bytes.
            "--socket=mysql.sock",
            "--tmpdir=" + folder));
    mysqld.addAll(MySql.OPTIONS);
    mysqld.addAll(options);
    return new NativeServer(name, address, mysqld, logs, MySql::answers);
  }

  private static synchronized Path blank(Path home, Path log) {
    if (blank == null) {
      Path folder = Folders.temporary();
      Path data = folder.resolve("data");
      String accounts =
          "ALTER USER root@localhost IDENTIFIED BY '"
              + MySql.ROOT_PASSWORD
              + "';\n"
              + MySql.CREATE_USER;
      List<String> initialize = mysqld(home, data);
      initialize.addAll(
          List.of(
              "--initialize-insecure",
              "--innodb-flush-method=nosync",
              "--innodb-doublewrite=OFF",
              "--init-file=" + Folders.write(folder.resolve("accounts.sql"), accounts)));
      Child.start("Initializing MySQL", initialize, log).awaitSuccess(Await.PATIENCE);
      // It holds the UUID, which each server must draw for itself.
      Folders.delete(data.resolve("auto.cnf"));
      blank = data;
    }
    return blank;
  }

  private static List<String> mysqld(Path home, Path data) {
    List<String> command = new ArrayList<>();
    command.add(home.resolve("bin/mysqld").toString());
    command.addAll(List.of("--no-defaults", "--basedir=" + home, "--datadir=" + data));
    if (System.getProperty("user.name").equals("root")) {
      command.add("--user=root");
    }
    return command;
  }
}
