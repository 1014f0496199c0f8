package dev.baton.chaos.stack;

import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Runs statements that are written for one server as the owner of a stack's replicas would. */
record Administrator(Stack stack) {
  private static final AtomicInteger paths = new AtomicInteger();

  private static final Pattern DATABASE =
      Pattern.compile("CREATE DATABASE (?:IF NOT EXISTS )?`?(\\w+)`?.*", Pattern.DOTALL);

  /** The database of the first table that a statement names. */
  private static final Pattern IN_DATABASE = Pattern.compile("`?(\\w+)`?\\.[`\\w]");

  private static final Pattern ENGINE =
      Pattern.compile("ENGINE = (?!Replicated)(\\w*MergeTree)(?:\\(([^)]*)\\))?");

  /** These reach the other replicas through the table's own log. */
  private static final Pattern REPLICATES =
      Pattern.compile(
          "(INSERT|DELETE|TRUNCATE|OPTIMIZE|KILL MUTATION|ALTER(?!.* MODIFY SETTING )) .*",
          Pattern.DOTALL);

  void execute(String statement) {
    String sql = statement.strip();
    if (!stack.replicates()) {
      stack.clickhouse().execute(sql);
      return;
    }
    sql = sql.replace("non_replicated_deduplication_window", "replicated_deduplication_window");
    Matcher database = DATABASE.matcher(sql);
    if (database.matches() && stack.layout().replicatesDatabases()) {
      stack.onEveryReplica(
          "CREATE DATABASE IF NOT EXISTS %s ENGINE = Replicated(%s, '{shard}', '{replica}')"
              .formatted(database.group(1), freshPath()));
    } else if (sql.startsWith("SYSTEM ")) {
      stack.onEveryReplica(sql);
    } else if (isInReplicatedDatabase(sql)) {
      stack.clickhouse().execute(replicated(sql, List.of()));
    } else if (REPLICATES.matcher(sql).matches() || sql.contains(" ON CLUSTER ")) {
      stack.clickhouse().execute(sql);
    } else {
      stack.onEveryReplica(replicated(sql, List.of(freshPath(), "'{replica}'")));
    }
  }

  private boolean isInReplicatedDatabase(String sql) {
    Matcher table = IN_DATABASE.matcher(sql);
    return table.find() && stack.clickhouse().isReplicatedDatabase(table.group(1));
  }

  private static String replicated(String sql, List<String> firstArguments) {
    return ENGINE
        .matcher(sql)
        .replaceFirst(
            engine ->
                Matcher.quoteReplacement(
                    Stream.concat(firstArguments.stream(), Stream.ofNullable(engine.group(2)))
                        .filter(argument -> !argument.isEmpty())
                        .collect(
                            Collectors.joining(
                                ", ", "ENGINE = Replicated" + engine.group(1) + "(", ")"))));
  }

  private static String freshPath() {
    return "'/own/{shard}/" + paths.incrementAndGet() + "'";
  }
}
