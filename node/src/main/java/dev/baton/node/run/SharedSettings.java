package dev.baton.node.run;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toList;

import dev.baton.coordinator.election.Member;
import dev.baton.coordinator.problem.Code;
import dev.baton.coordinator.problem.Problem;
import dev.baton.node.config.Selection;
import dev.baton.node.config.Settings;
import dev.baton.node.util.Hashes;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/**
 * The settings that all nodes should share. Addresses and logins may rightly differ, and so may the
 * sizes that follow the heap. Only digests leave the node, and none is a secret's.
 */
final class SharedSettings {
  private SharedSettings() {}

  static Map<String, String> digests(Settings settings) {
    Selection selection = settings.selection();
    Map<String, Object> values = new TreeMap<>();
    values.put("database.include.list", selection.databaseInclude());
    values.put("database.exclude.list", selection.databaseExclude());
    values.put("table.include.list", selection.tableInclude());
    values.put("table.exclude.list", selection.tableExclude());
    values.put("column.exclude.list", selection.columnExclude());
    values.put("table.changelog.list", selection.changelogs());
    values.put("clickhouse.database.override.map", new TreeMap<>(selection.databaseOverrides()));
    values.put("ignore_delete", selection.ignoreDelete());
    values.put("disable.drop.truncate", selection.keepDropped());
    values.put("snapshot.mode", selection.copyExisting());
    values.put("snapshot.include.collection.list", selection.copyInclude());
    values.put("offset.storage.jdbc.offset.table.name", settings.ledger().table());
    values.put(
        "schema.history.internal.jdbc.schema.history.table.name", settings.history().table());
    values.put("clickhouse.cluster", settings.target().cluster());
    values.put("acks", settings.target().acks());
    values.put("compression.type", settings.target().compression());
    values.put("thread.pool.size", settings.target().parallelInserts());
    values.put("request.timeout.ms", settings.target().requestTimeout());
    values.put("retry.backoff.ms", settings.target().retryBackoff());
    values.put("buffer.max.records", settings.buffer().maxRecords());
    values.put("buffer.flush.time.ms", settings.buffer().flushTime());
    values.put("max.in.flight.batches", settings.buffer().maxInFlightBatches());
    values.put("snapshot.max.rows.per.second", settings.copy().rowsPerSecond());
    values.put("verify.interval", settings.verifyInterval());
    Map<String, String> digests = new TreeMap<>();
    values.forEach((key, value) -> digests.put(key, Hashes.of(value.toString())));
    return digests;
  }

  static Optional<Problem> disagreement(List<Member> members) {
    Set<String> keys = new TreeSet<>();
    members.forEach(member -> keys.addAll(member.digests().keySet()));
    // A node of another release may not know a key.
    keys.removeIf(
        key ->
            members.stream()
                    .flatMap(member -> Optional.ofNullable(member.digests().get(key)).stream())
                    .distinct()
                    .count()
                < 2);
    boolean held = members.stream().map(Member::settings).distinct().count() > 1;
    if (keys.isEmpty() && !held) {
      return Optional.empty();
    }
    String camps =
        members.stream()
            .collect(
                groupingBy(
                    member -> member.settings() + keys.stream().map(member.digests()::get).toList(),
                    LinkedHashMap::new,
                    mapping(Member::id, toList())))
            .values()
            .stream()
            .map(Object::toString)
            .collect(joining(" against "));
    return Optional.of(
        Problem.of(
            Code.SETTINGS_DIFFER,
            "the nodes differ in %s: %s"
                .formatted(keys.isEmpty() ? "what they replicate" : String.join(", ", keys), camps),
            "Restart the nodes with one file. "
                + (held
                    ? "The old choice of tables, columns and targets holds until all have the new one."
                    : "Until then, whichever leads uses its own values.")));
  }
}
