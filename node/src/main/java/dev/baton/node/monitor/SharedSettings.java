package dev.baton.node.monitor;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toList;

import dev.baton.coordinator.election.Member;
import dev.baton.coordinator.election.Roster;
import dev.baton.coordinator.problem.Code;
import dev.baton.coordinator.problem.Problem;
import dev.baton.node.config.CaptureConfig;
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
 * sizes that follow the heap. Only digests leave the node, and none is a password's.
 */
public final class SharedSettings {
  private static final String SOURCES = "sources";

  private SharedSettings() {}

  public static Map<String, String> digests(Settings settings) {
    CaptureConfig capture = settings.capture();
    Map<String, Object> values = new TreeMap<>();
    values.put(SOURCES, settings.sources());
    values.put("database.include.list", capture.databaseInclude());
    values.put("database.exclude.list", capture.databaseExclude());
    values.put("table.include.list", capture.tableInclude());
    values.put("table.exclude.list", capture.tableExclude());
    values.put("column.include.list", capture.columnInclude());
    values.put("tables.LABEL.*", capture.rules());
    values.put("hash.salt", capture.saltDigest());
    values.put("column.exclude.list", capture.columnExclude());
    values.put("table.changelog.list", capture.changelogs());
    values.put("clickhouse.database.override.map", new TreeMap<>(capture.databaseOverrides()));
    values.put("ignore_delete", capture.ignoreDelete());
    values.put("disable.drop.truncate", capture.keepDropped());
    values.put("snapshot.mode", capture.snapshotExisting());
    values.put("snapshot.include.collection.list", capture.snapshotInclude());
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
    values.put("snapshot.max.rows.per.second", settings.snapshot().rowsPerSecond());
    values.put("verify.interval", settings.verifyInterval());
    Map<String, String> digests = new TreeMap<>();
    values.forEach((key, value) -> digests.put(key, Hashes.of(value.toString())));
    return digests;
  }

  public static boolean agreeOnSources(Roster roster) {
    return roster.current()
        && roster.members().stream().map(it -> it.digests().get(SOURCES)).distinct().count() == 1;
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
            "Give the nodes one file, and run \"baton reload\". "
                + (held
                    ? "The old choice of tables, columns and targets holds until all have the new one."
                    : "Until then, whichever leads uses its own values.")));
  }
}
