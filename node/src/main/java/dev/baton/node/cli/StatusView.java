package dev.baton.node.cli;

import com.google.protobuf.util.Timestamps;
import dev.baton.v1.Node;
import dev.baton.v1.Problem;
import dev.baton.v1.Replica;
import dev.baton.v1.Source;
import dev.baton.v1.Status;
import dev.baton.v1.Table;
import dev.baton.v1.Throughput;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;

/** A status for people to read. */
final class StatusView {
  static final String PAUSED = "The cluster is paused until \"baton resume\".";

  /** With more, only those that need a look are listed, so that the rest stays on the screen. */
  private static final int ALL_TABLES_UP_TO = 20;

  /** A replica's lag is in whole seconds, and a sound one shows a few under load. */
  private static final int REPLICA_BEHIND_SECONDS = 10;

  private StatusView() {}

  static List<String> full(Status status, boolean bars) {
    List<String> lines = new ArrayList<>();
    lines.add(headline(status));
    if (!status.getSource().isEmpty()) {
      lines.add("Source " + status.getSource());
    }
    if (!status.getPosition().getGtids().isEmpty()) {
      lines.add("Position " + status.getPosition().getGtids());
    }
    if (status.hasThroughput() && !status.getLeader().isEmpty()) {
      lines.add(throughput(status.getThroughput()) + bottleneck(status));
    }
    section(
        lines,
        List.of("SOURCE", "STATE", "LEADER", "EPOCH", "LAG", "SERVER"),
        status.getSourcesList(),
        StatusView::source);
    section(lines, List.of("NODE", "ROLE", "ADDRESS", ""), status.getNodesList(), StatusView::node);
    section(
        lines,
        List.of("REPLICA", "STATE", "LAG", ""),
        status.getReplicasList(),
        StatusView::replica);
    tables(lines, status, bars);
    lines.addAll(VerificationView.of(status.getVerification()));
    for (Problem problem : status.getProblemsList()) {
      lines.add("");
      lines.addAll(problem(problem));
    }
    section(
        lines,
        List.of("NOT KNOWN", "WHY"),
        status.getUnknownsList(),
        unknown -> List.of(String.join(", ", unknown.getFieldsList()), unknown.getReason()));
    return lines;
  }

  private static void tables(List<String> lines, Status status, boolean bars) {
    List<Table> tables = status.getTablesList();
    List<Table> shown =
        tables.size() <= ALL_TABLES_UP_TO
            ? tables
            : needingALook(status).stream()
                .sorted(
                    Comparator.comparing((Table table) -> table.getState() != Table.State.HALTED)
                        .thenComparing(table -> table.getProgress().getRowsPerSecond() == 0))
                .limit(ALL_TABLES_UP_TO)
                .toList();
    section(
        lines,
        List.of("TABLE", "STATE", ""),
        shown,
        table -> List.of(table.getName(), table.getState().name(), detail(table, bars)));
    List<Table.Progress> snapshots =
        tables.stream().filter(Table::hasProgress).map(Table::getProgress).toList();
    if (snapshots.size() > 1) {
      lines.add("");
      lines.add(
          snapshots.size() + " snapshots: " + ProgressView.of(ProgressView.sum(snapshots), bars));
    }
    if (shown.size() < tables.size()) {
      lines.add("");
      lines.add(
          "Of %s tables, %s; --format json lists them all."
              .formatted(tables.size(), countByState(tables)));
    }
  }

  private static String countByState(List<Table> tables) {
    return tables.stream()
        .collect(Collectors.groupingBy(Table::getState, TreeMap::new, Collectors.counting()))
        .entrySet()
        .stream()
        .map(
            state -> state.getValue() + (state.getValue() == 1 ? " is " : " are ") + state.getKey())
        .collect(Collectors.joining(", "));
  }

  /** The state, and what stands in the way. */
  static List<String> summary(Status status) {
    List<String> lines = new ArrayList<>();
    lines.add(headline(status));
    needingALook(status).stream()
        .limit(ALL_TABLES_UP_TO)
        .forEach(
            table ->
                lines.add(
                    table.getName()
                        + " is "
                        + table.getState()
                        + (detail(table, false).isEmpty() ? "" : ": " + detail(table, false))));
    status.getProblemsList().forEach(problem -> lines.addAll(problem(problem)));
    return lines;
  }

  private static String detail(Table table, boolean bars) {
    boolean behind =
        table.getState() == Table.State.CATCHING_UP
            || (table.getState() == Table.State.HALTED && table.getLagSeconds() > 0);
    return behind ? "lag " + seconds(table.getLagSeconds()) : ProgressView.of(table, bars);
  }

  private static String headline(Status status) {
    String start = "Cluster " + status.getCluster() + ": " + status.getState();
    if (status.getSourcesCount() > 1) {
      return "%s, %s sources, lag %s%s"
          .formatted(
              start,
              status.getSourcesCount(),
              seconds(status.getPosition().getLagSeconds()),
              tableLag(status));
    }
    return status.getLeader().isEmpty()
        ? start + ", no leader"
        : "%s, leader %s, epoch %s, lag %s%s"
            .formatted(
                start,
                status.getLeader(),
                status.getEpoch(),
                seconds(status.getPosition().getLagSeconds()),
                tableLag(status));
  }

  /** Spooled rows count as written, so the stream's lag alone can hide a table that is behind. */
  private static String tableLag(Status status) {
    double most = status.getTablesList().stream().mapToDouble(Table::getLagSeconds).max().orElse(0);
    return most >= status.getPosition().getLagSeconds() + 1 ? ", of a table " + seconds(most) : "";
  }

  private static String throughput(Throughput rows) {
    String streamed =
        String.format(Locale.ROOT, "Streaming %,.0f rows/s", rows.getStreamedRowsPerSecond());
    return rows.getCopiedRowsPerSecond() == 0
        ? streamed
        : String.format(
            Locale.ROOT, "%s, copying %,.0f rows/s", streamed, rows.getCopiedRowsPerSecond());
  }

  private static String bottleneck(Status status) {
    String stage = status.getBottleneck();
    return stage.isEmpty() || status.getState() != Status.State.RUNNING
        ? ""
        : "; bottleneck: " + stage;
  }

  /** Those whose state is not just the cluster's. */
  private static List<Table> needingALook(Status status) {
    Set<String> named =
        status.getProblemsList().stream().map(Problem::getTable).collect(Collectors.toSet());
    return status.getTablesList().stream()
        .filter(
            table ->
                switch (table.getState()) {
                  case STREAMING, PAUSED, WAITING -> false;
                  case HALTED ->
                      status.getState() != Status.State.HALTED || named.contains(table.getName());
                  default -> true;
                })
        .toList();
  }

  private static List<String> source(Source source) {
    return List.of(
        source.getName(),
        source.getState().name(),
        source.getLeader().isEmpty() ? "none" : source.getLeader(),
        Long.toString(source.getEpoch()),
        seconds(source.getPosition().getLagSeconds()),
        source.getServer());
  }

  private static List<String> node(Node node) {
    String note =
        node.hasLastSeen()
            ? "last seen " + Timestamps.toString(node.getLastSeen())
            : node.getUnready() ? "lacks MySQL or ClickHouse" : "";
    return List.of(node.getId(), node.getRole().name(), node.getAddress(), note);
  }

  private static List<String> replica(Replica replica) {
    String state = !replica.getHealthy() ? "UNHEALTHY" : replica.getActive() ? "ACTIVE" : "STANDBY";
    double lag = replica.getLagSeconds();
    String url =
        replica.getUrl() + (replica.getShard() == 0 ? "" : " (shard " + replica.getShard() + ")");
    if (!replica.getHealthy()) {
      return List.of(
          url, state, lag > 0 ? seconds(lag) + " or more" : "unknown", replica.getReason());
    }
    return List.of(
        url, state, seconds(lag), lag >= REPLICA_BEHIND_SECONDS ? "its readers see old rows" : "");
  }

  private static List<String> problem(Problem problem) {
    String subject = problem.getTable().isEmpty() ? problem.getSource() : problem.getTable();
    return List.of(
        problem.getCode() + ": " + (subject.isEmpty() ? "" : subject + ": ") + problem.getMessage(),
        "  " + problem.getFix());
  }

  private static <T> void section(
      List<String> lines, List<String> headings, List<T> items, Function<T, List<String>> row) {
    if (!items.isEmpty()) {
      List<List<String>> rows = new ArrayList<>();
      rows.add(headings);
      items.forEach(item -> rows.add(row.apply(item)));
      lines.add("");
      lines.addAll(Text.table(rows));
    }
  }

  private static String seconds(double seconds) {
    return seconds < 60
        ? String.format(Locale.ROOT, "%.1f s", seconds)
        : ProgressView.time(Math.round(seconds));
  }
}
