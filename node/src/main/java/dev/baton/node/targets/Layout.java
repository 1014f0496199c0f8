package dev.baton.node.targets;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import dev.baton.coordinator.ledger.Version;
import dev.baton.coordinator.table.TableId;
import dev.baton.node.codec.DateRange;
import dev.baton.node.codec.Encoding;
import dev.baton.node.codec.RowEncoder;
import dev.baton.node.config.Secret;
import dev.baton.node.config.Shards;
import dev.baton.node.schema.TableDefinition;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How a source table's rows go into one target.
 *
 * @param columns the source columns that are sent, in the source's order
 * @param types the type that each is encoded as; ClickHouse casts it to the target's
 * @param identity the columns of the target's sorting and partition keys: a change to one of them
 *     is a delete and an insert
 * @param flagColumn one byte: whether the row is deleted, or in a changelog its sign
 * @param marker the constraint that the target has while this layout holds
 * @param kept by name, the columns that the target does not hold as they are sent
 * @param history the rows up to this version were in the target before Baton; null if there were
 *     none
 * @param unfilled the columns whose old rows lack their values through no write of the source's. A
 *     snapshot fills them in without the views seeing that
 */
public record Layout(
    @JsonProperty("target") TableId target,
    @JsonProperty("columns") List<String> columns,
    @JsonProperty("types") List<String> types,
    @JsonProperty("identity") List<String> identity,
    @JsonProperty("versionColumn") String versionColumn,
    @JsonProperty("flagColumn") String flagColumn,
    @JsonProperty("marker") Marker marker,
    @JsonProperty("kept")
        @JsonInclude(JsonInclude.Include.NON_EMPTY)
        @JsonSetter(nulls = Nulls.AS_EMPTY)
        Map<String, EncodedColumn> kept,
    @JsonProperty("history") @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable Version history,
    @JsonProperty("unfilled")
        @JsonInclude(JsonInclude.Include.NON_EMPTY)
        @JsonSetter(nulls = Nulls.AS_EMPTY)
        List<String> unfilled,
    @JsonProperty("mapping")
        @JsonInclude(value = JsonInclude.Include.CUSTOM, valueFilter = Mapping.Plain.class)
        Mapping mapping) {
  public Layout {
    mapping = Objects.requireNonNullElse(mapping, Mapping.PLAIN);
  }

  public Layout(
      TableId target,
      List<String> columns,
      List<String> types,
      List<String> identity,
      String versionColumn,
      String flagColumn,
      Marker marker) {
    this(
        target,
        columns,
        types,
        identity,
        versionColumn,
        flagColumn,
        marker,
        Map.of(),
        null,
        List.of(),
        Mapping.PLAIN);
  }

  public Layout keeping(Map<String, EncodedColumn> next) {
    return new Layout(
        target,
        columns,
        types,
        identity,
        versionColumn,
        flagColumn,
        marker,
        Map.copyOf(next),
        history,
        unfilled,
        mapping);
  }

  public Layout with(Marker next) {
    return new Layout(
        target,
        columns,
        types,
        identity,
        versionColumn,
        flagColumn,
        next,
        kept,
        history,
        unfilled,
        mapping);
  }

  public Layout with(Mapping next) {
    return new Layout(
        target,
        columns,
        types,
        identity,
        versionColumn,
        flagColumn,
        marker,
        kept,
        history,
        unfilled,
        next);
  }

  /** For rows that have further columns after its own, with the same guards. */
  public Layout plus(Map<String, String> more) {
    return new Layout(
        target,
        Stream.concat(columns.stream(), more.keySet().stream()).toList(),
        Stream.concat(types.stream(), more.values().stream()).toList(),
        identity,
        versionColumn,
        flagColumn,
        marker,
        kept,
        null,
        List.of(),
        mapping);
  }

  /** For rows that bring their own source and commit time, as streamed ones do. */
  public Layout streamed() {
    Map<String, String> more = new LinkedHashMap<>();
    tenant().ifPresent(it -> more.put(it.column(), Tenant.TYPE));
    if (!mapping.timeColumn().isEmpty()) {
      more.put(mapping.timeColumn(), Mapping.TIME_TYPE);
    }
    return plus(more).with(Mapping.PLAIN.on(mapping.sharding()));
  }

  public Optional<Sharding> sharding() {
    return Optional.ofNullable(mapping.sharding());
  }

  /** On how many shards its target is. */
  public int shards() {
    return sharding().map(it -> it.weights().size()).orElse(1);
  }

  /** The table that has the rows of all shards. */
  public TableId whole() {
    return sharding().isPresent() ? Shards.distributed(target) : target;
  }

  public Optional<Tenant> tenant() {
    return Optional.ofNullable(mapping.tenant());
  }

  /** The name under which the blocks and plans of its table are ordered. */
  public TableId queue(TableId source) {
    return tenant().map(Tenant::queue).orElse(source);
  }

  /** Throws the table's problem if its rows can't be encoded. */
  public RowEncoder encoder(TableDefinition table, DateRange dates, Secret salt) {
    return new RowEncoder(table, columns, dates, mapping.masking(table.id(), salt));
  }

  public Encoding encoding(String column) {
    EncodedColumn own = kept.get(column);
    return own == null ? Encoding.PLAIN : own.encoding();
  }

  public Layout at(TableId name) {
    return new Layout(
        name,
        columns,
        types,
        identity,
        versionColumn,
        flagColumn,
        marker,
        kept,
        history,
        unfilled,
        mapping);
  }

  public Layout withHistory(@Nullable Version upTo) {
    return new Layout(
        target,
        columns,
        types,
        identity,
        versionColumn,
        flagColumn,
        marker,
        kept,
        upTo,
        unfilled,
        mapping);
  }

  /** Names that are not among its columns stand for those that are no longer sent. */
  public Layout withUnfilled(Collection<String> names) {
    return new Layout(
        target,
        columns,
        types,
        identity,
        versionColumn,
        flagColumn,
        marker,
        kept,
        history,
        List.copyOf(new TreeSet<>(names)),
        mapping);
  }

  /** For rows that have these of the target's columns, in the target's own types. */
  public Layout withColumns(List<String> stored) {
    return new Layout(target, stored, List.of(), identity, versionColumn, flagColumn, marker);
  }

  /** For a target that has lost rows which its views have seen. No column has the empty name. */
  public Layout refilling() {
    return withUnfilled(Stream.concat(unfilled.stream(), Stream.of("")).toList());
  }

  /**
   * Whether its views are to see nothing of the next snapshot, in which old rows would seem new.
   */
  public boolean hidesSnapshot() {
    return unfilled.contains("") || hasUnfilledKey();
  }

  /** Whether the target's old rows may lie under other keys than the same rows will. */
  public boolean hasUnfilledKey() {
    return !Collections.disjoint(identity, unfilled);
  }
}
