package dev.baton.chaos.stack;

import dev.baton.chaos.process.Folders;
import dev.baton.chaos.process.Log;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The ClickHouse account of the nodes, which has what {@code deploy/clickhouse.sql} grants. */
final class LeastGrants {
  private static final String USER =
      """
      <%1$s>
        <password>%2$s</password>
        <networks><ip>%3$s</ip></networks>
        <profile>default</profile>
        <grants>%4$s</grants>
      </%1$s>
      """;

  private LeastGrants() {}

  /** For users.xml. Each test has its own database, so every one but system is a target. */
  static String user(String network) {
    List<String> grants =
        new Log(Folders.root().resolve("deploy/clickhouse.sql"))
            .text()
            .lines()
            .filter(line -> line.startsWith("GRANT "))
            .map(line -> line.replace(" TO baton;", ""))
            .toList();
    Stream<String> onTargets =
        grants.stream()
            .filter(grant -> grant.endsWith(" ON shop.*"))
            .map(grant -> grant.replace("shop.*", "*.*"));
    return USER.formatted(
        ClickHouse.USER,
        ClickHouse.PASSWORD,
        network,
        Stream.of(onTargets, Stream.of("REVOKE ALL ON system.*"), grants.stream())
            .flatMap(part -> part)
            .map(query -> "<query>" + query + "</query>")
            .collect(Collectors.joining()));
  }
}
