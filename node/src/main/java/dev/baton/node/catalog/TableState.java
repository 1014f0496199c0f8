package dev.baton.node.catalog;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import com.fasterxml.jackson.annotation.Nulls;
import dev.baton.coordinator.problem.Problem;
import dev.baton.coordinator.table.TableId;
import dev.baton.node.schema.ExactDates;
import dev.baton.node.schema.TableDefinition;
import dev.baton.node.targets.Layout;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A table's entry in the catalog, which decides what is done with its changes. */
@JsonTypeInfo(use = JsonTypeInfo.Id.NAME, property = "kind")
@JsonSubTypes({
  @JsonSubTypes.Type(value = TableState.Live.class, name = "live"),
  @JsonSubTypes.Type(value = TableState.Halted.class, name = "halted"),
  @JsonSubTypes.Type(value = TableState.Shadow.class, name = "shadow"),
  @JsonSubTypes.Type(value = TableState.Absent.class, name = "absent")
})
public sealed interface TableState {
  TableId id();

  /**
   * The transactions that MySQL had executed when the table was looked up. What they do to it is
   * passed over: its definition need not fit them, and a snapshot covers their rows.
   */
  String since();

  /** As in {@link Layout}. */
  default List<String> unfilled() {
    return List.of();
  }

  /**
   * Its changes are written. A table without a key is written to its changelog alone: its own
   * target is a view, which needs no snapshot.
   */
  record Live(
      @JsonProperty("definition") TableDefinition definition,
      @JsonProperty("since") String since,
      @JsonProperty("layout") Layout layout,
      @JsonProperty("copy") SnapshotState snapshot,
      @JsonProperty("changelog") @Nullable Changelog changelog)
      implements TableState {
    @Override
    public TableId id() {
      return definition.id();
    }

    @Override
    public List<String> unfilled() {
      return layout.unfilled();
    }

    public Live with(SnapshotState next) {
      return new Live(definition, since, layout, next, changelog);
    }

    public Live with(Layout next) {
      return new Live(definition, since, next, snapshot, changelog);
    }

    /** The date columns that have a companion. */
    public Set<String> exactDates() {
      return ExactDates.datesOf(definition, layout.columns());
    }

    /** Its definition as its targets were planned, with the companions. */
    public TableDefinition planned() {
      return ExactDates.extend(definition, exactDates());
    }

    public List<String> sourceColumns() {
      return List.copyOf(planned().columnNames());
    }

    public Live passingOver(String transactions) {
      return new Live(definition, transactions, layout, snapshot, changelog);
    }

    public Live with(TableDefinition sameShape) {
      return new Live(sameShape, since, layout, snapshot, changelog);
    }

    /** The layouts of its table or view, of its changelog, and of the view of its past. */
    public List<Layout> layouts() {
      return changelog == null
          ? List.of(layout)
          : Stream.of(layout, changelog.layout(), changelog.past())
              .filter(Objects::nonNull)
              .toList();
    }

    /** With each of those changed. */
    public Live withLayouts(UnaryOperator<Layout> change) {
      return new Live(
          definition,
          since,
          change.apply(layout),
          snapshot,
          changelog == null
              ? null
              : new Changelog(
                  change.apply(changelog.layout()),
                  changelog.snapshot(),
                  Optional.ofNullable(changelog.past()).map(change).orElse(null),
                  changelog.changedMicros()));
    }

    public Live with(Changelog next) {
      return new Live(definition, since, layout, snapshot, next);
    }

    public Live withChangelog(SnapshotState next) {
      return with(Objects.requireNonNull(changelog).with(next));
    }

    public boolean keyed() {
      return !definition.key().isEmpty();
    }

    /** Whether other tables may be written to its targets too. */
    public boolean merged() {
      return layout.tenant().isPresent();
    }

    /** The name under which its blocks and plans are ordered. */
    public TableId queue() {
      return layout.queue(id());
    }

    /** The layouts of the tables that take its rows. */
    public List<Layout> written() {
      return layouts().subList(keyed() ? 0 : 1, changelog == null ? 1 : 2);
    }

    /** The snapshot of its changelog. */
    public SnapshotState changelogSnapshot() {
      return changelog == null ? new SnapshotState.None() : changelog.snapshot();
    }

    /** The snapshot of each table that takes its rows. */
    public Map<TableId, SnapshotState> snapshots() {
      Map<TableId, SnapshotState> snapshots = new TreeMap<>();
      if (keyed()) {
        snapshots.put(layout.target(), snapshot);
      }
      if (changelog != null) {
        snapshots.put(changelog.layout().target(), changelog.snapshot());
      }
      return snapshots;
    }

    public boolean needsSnapshot() {
      return !(snapshot instanceof SnapshotState.None
          && changelogSnapshot() instanceof SnapshotState.None);
    }
  }

  /** Its changes are passed over, so only a snapshot can bring it back. */
  record Halted(
      @JsonProperty("id") TableId id,
      @JsonProperty("problem") Problem problem,
      @JsonProperty("unfilled")
          @JsonInclude(JsonInclude.Include.NON_EMPTY)
          @JsonSetter(nulls = Nulls.AS_EMPTY)
          List<String> unfilled)
      implements TableState {
    @Override
    public String since() {
      return "";
    }
  }

  /**
   * Its changes are passed over, but its definition is followed: it may soon replace a captured
   * table.
   */
  record Shadow(
      @JsonProperty("definition") TableDefinition definition, @JsonProperty("since") String since)
      implements TableState {
    @Override
    public TableId id() {
      return definition.id();
    }
  }

  /** The table was gone by the time that it was looked up. */
  record Absent(@JsonProperty("id") TableId id, @JsonProperty("since") String since)
      implements TableState {}
}
