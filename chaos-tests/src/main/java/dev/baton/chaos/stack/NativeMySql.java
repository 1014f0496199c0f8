package dev.baton.chaos.stack;

import dev.baton.chaos.process.Address;
import dev.baton.chaos.process.Await;
import dev.baton.chaos.process.Child;
import dev.baton.chaos.process.Folders;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Sets up a MySQL server from conda-forge's build. */
final class NativeMySql {
  private NativeMySql() {}

  /** Initializes the data folder. The server's port is also its id, so no two have the same. */
  static NativeServer create(String name, Path home, Path folder, Path logs, List<String> options) {
    Address address = Address.free();
    List<String> mysqld = new ArrayList<>();
    mysqld.add(home.resolve("bin/mysqld").toString());
    mysqld.addAll(
        List.of("--no-defaults", "--basedir=" + home, "--datadir=" + folder.resolve("data")));
    if (System.getProperty("user.name").equals("root")) {
      mysqld.add("--user=root");
    }

    String accounts =
        "ALTER USER root@localhost IDENTIFIED BY '"
            + MySql.ROOT_PASSWORD
            + "';\n"
            + MySql.CREATE_USER;
    List<String> initialize = new ArrayList<>(mysqld);
    initialize.addAll(
        List.of(
            "--initialize-insecure",
            "--innodb-flush-method=nosync",
            "--innodb-doublewrite=OFF",
            "--init-file=" + Folders.write(folder.resolve("accounts.sql"), accounts)));
    Child.start(name, initialize, logs.resolve(name + ".log")).awaitSuccess(Await.PATIENCE);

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
}
