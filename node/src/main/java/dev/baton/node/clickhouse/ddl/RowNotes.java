package dev.baton.node.clickhouse.ddl;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Splitter;
import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import dev.baton.coordinator.ledger.Version;
import dev.baton.coordinator.table.TableId;
import dev.baton.node.clickhouse.sink.TargetNote;
import dev.baton.node.schema.Column;
import dev.baton.node.schema.ExactDates;
import dev.baton.node.schema.Origin;
import dev.baton.node.targets.Tenant;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a target notes of the rows in it, for when the catalog can't tell: its table has halted, or
 * other tables have written them. Each note but that of the history is a map, written as a URL's
 * query.
 */
record RowNotes(ExistingTarget target) {
  /** The table whose rows it has, if its own name does not tell. */
  Optional<TableId> source() {
    return read(TargetNote.SOURCE).entrySet().stream()
        .findFirst()
        .map(it -> new TableId(it.getKey(), it.getValue()));
  }

  /** The highest version that is not to be destroyed, among one table's rows or else among all. */
  Optional<Version> history(@Nullable Tenant tenant) {
    return Stream.concat(
            TargetNote.HISTORY.in(target.statement()).stream(),
            Maps.filterKeys(
                read(TargetNote.KEPT), name -> tenant == null || name.equals(tenant.source()))
                .values()
                .stream())
        .map(Long::parseLong)
        .max(Long::compare)
        .map(Version::new);
  }

  /** The clauses of an ALTER after which {@link #history} gives this version. */
  List<String> markHistory(@Nullable Tenant tenant, Version upTo) {
    if (tenant == null) {
      return TargetNote.HISTORY.set(target.statement(), upTo);
    }
    Map<String, String> marks = read(TargetNote.KEPT);
    marks.put(tenant.source(), upTo.toString());
    return TargetNote.KEPT.set(target.statement(), text(marks));
  }

  /** The columns that hold in clear what is to be hashed. */
  Set<String> inClear(TargetSpec spec) {
    Set<String> fresh =
        Sets.difference(Set.copyOf(spec.mapping().hashed()), read(TargetNote.HASHED).keySet());
    return target.fields().keySet().stream()
        .filter(target::stores)
        .filter(
            name ->
                fresh.contains(
                    ExactDates.dateOf(spec.source(), name).map(Column::name).orElse(name)))
        .collect(Collectors.toSet());
  }

  /** Those of these columns that are to be hashed otherwise than they were. */
  List<String> rehashed(TargetSpec spec, List<String> columns, ColumnLineage lineage) {
    Map<String, String> before = read(TargetNote.HASHED);
    return columns.stream()
        .filter(
            name ->
                lineage.origin(name) instanceof Origin.Kept kept
                    && target.stores(kept.name())
                    && !Objects.equals(before.get(kept.name()), salts(spec).get(name)))
        .toList();
  }

  /** The notes that must change once the target is written by this spec. */
  Map<TargetNote, String> due(TargetSpec spec) {
    Map<TargetNote, String> due = new EnumMap<>(TargetNote.class);
    Map<String, String> hashed = read(TargetNote.HASHED);
    spec.names().forEach(hashed::remove);
    hashed.putAll(salts(spec));
    if (!hashed.equals(read(TargetNote.HASHED))) {
      due.put(TargetNote.HASHED, text(hashed));
    }
    TableId source = spec.source().id();
    if (spec.tenant().isEmpty()
        && !source().map(source::equals).orElse(spec.isNamedAfterSource())) {
      due.put(TargetNote.SOURCE, text(Map.of(source.database(), source.table())));
    }
    return due;
  }

  private static Map<String, String> salts(TargetSpec spec) {
    return Maps.toMap(spec.mapping().hashed(), name -> spec.mapping().saltDigest());
  }

  private Map<String, String> read(TargetNote note) {
    return parse(note.in(target.statement()).orElse(""));
  }

  static Map<String, String> parse(String text) {
    Map<String, String> values = new TreeMap<>();
    Splitter.on('&')
        .omitEmptyStrings()
        .withKeyValueSeparator('=')
        .split(text)
        .forEach(
            (key, value) ->
                values.put(URLDecoder.decode(key, UTF_8), URLDecoder.decode(value, UTF_8)));
    return values;
  }

  static String text(Map<String, String> values) {
    return values.entrySet().stream()
        .map(
            it ->
                URLEncoder.encode(it.getKey(), UTF_8)
                    + "="
                    + URLEncoder.encode(it.getValue(), UTF_8))
        .collect(Collectors.joining("&"));
  }
}
