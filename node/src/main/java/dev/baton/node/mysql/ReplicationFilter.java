package dev.baton.node.mysql;

import dev.baton.coordinator.problem.Code;
import dev.baton.coordinator.problem.Problem;
import dev.baton.coordinator.table.TableId;
import dev.baton.node.config.Address;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The {@code replicate-*} rules of one replication channel, as they apply to row events. */
public record ReplicationFilter(
    List<String> doDatabases,
    List<String> ignoredDatabases,
    List<String> doTables,
    List<String> ignoredTables,
    List<String> doPatterns,
    List<String> ignoredPatterns,
    String rewrites,
    boolean foldsCase) {

  /**
   * One for each channel; none if the server has a channel that takes everything, or no channel.
   */
  public static List<ReplicationFilter> read(Connection connection, boolean foldsCase)
      throws SQLException {
    List<ReplicationFilter> filters = new ArrayList<>();
    for (ReplicaChannel channel : ReplicaChannel.read(connection)) {
      filters.add(
          new ReplicationFilter(
              channel.list("Replicate_Do_DB"),
              channel.list("Replicate_Ignore_DB"),
              channel.list("Replicate_Do_Table"),
              channel.list("Replicate_Ignore_Table"),
              channel.list("Replicate_Wild_Do_Table"),
              channel.list("Replicate_Wild_Ignore_Table"),
              String.join(",", channel.list("Replicate_Rewrite_DB")),
              foldsCase));
    }
    return filters.stream().anyMatch(ReplicationFilter::isEmpty) ? List.of() : filters;
  }

  /** Those of the tables whose changes no channel applies. */
  public static SortedSet<TableId> leftOut(
      List<ReplicationFilter> channels, Collection<TableId> tables) {
    return tables.stream()
        .filter(table -> !channels.isEmpty() && channels.stream().noneMatch(it -> it.passes(table)))
        .collect(Collectors.toCollection(TreeSet::new));
  }

  /** Of a server whose filters leave out these tables, of which there is at least one. */
  public static Problem problem(Address address, SortedSet<TableId> leftOut) {
    return Problem.of(
        Code.SOURCE_MISCONFIGURED,
        "MySQL at %s has a replication or binlog filter that leaves out %s%s"
            .formatted(
                address,
                leftOut.first(),
                leftOut.size() > 1 ? " and " + (leftOut.size() - 1) + " more tables" : ""),
        "Name other servers in database.hostname, exclude what is left out, or remove the filter and restore what the server has missed.");
  }

  /** In MySQL's order: the database rules, and then the first table rule that matches. */
  boolean passes(TableId table) {
    String database = table.database();
    String name = table.toString();
    // MySQL shows a rewrite as (from,to), and MariaDB as from->to.
    if (rewrites.contains("(" + database + ",")
        || ("," + rewrites).contains("," + database + "->")
        || (doDatabases.isEmpty()
            ? names(ignoredDatabases, database)
            : !names(doDatabases, database))) {
      return false;
    }
    if (names(doTables, name) || names(ignoredTables, name)) {
      return names(doTables, name);
    }
    return matches(doPatterns, name)
        || (!matches(ignoredPatterns, name) && doTables.isEmpty() && doPatterns.isEmpty());
  }

  private boolean isEmpty() {
    return rewrites.isEmpty()
        && Stream.of(
                doDatabases, ignoredDatabases, doTables, ignoredTables, doPatterns, ignoredPatterns)
            .allMatch(List::isEmpty);
  }

  private boolean names(List<String> rules, String name) {
    return rules.stream().anyMatch(foldsCase ? name::equalsIgnoreCase : name::equals);
  }

  private boolean matches(List<String> patterns, String name) {
    return patterns.stream().anyMatch(like -> regex(like).matcher(name).matches());
  }

  private Pattern regex(String like) {
    StringBuilder regex = new StringBuilder();
    for (int at = 0; at < like.length(); at++) {
      char next = like.charAt(at);
      if (next == '%' || next == '_') {
        regex.append(next == '%' ? ".*" : ".");
      } else {
        at += next == '\\' && at + 1 < like.length() ? 1 : 0;
        regex.append(Pattern.quote(like.substring(at, at + 1)));
      }
    }
    return Pattern.compile(
        regex.toString(),
        Pattern.DOTALL | (foldsCase ? Pattern.CASE_INSENSITIVE | Pattern.UNICODE_CASE : 0));
  }
}
