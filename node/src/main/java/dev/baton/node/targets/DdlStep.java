package dev.baton.node.targets;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import dev.baton.coordinator.ledger.Version;
import dev.baton.coordinator.table.TableId;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One step of a DDL plan, towards the targets that a catalog describes. Each tells from the markers
 * whether it is still to do, so a list of them may be run again from its start.
 */
@JsonTypeInfo(use = JsonTypeInfo.Id.NAME, property = "work")
@JsonSubTypes({
  @JsonSubTypes.Type(value = DdlStep.Create.class, name = "create"),
  @JsonSubTypes.Type(value = DdlStep.Alter.class, name = "alter"),
  @JsonSubTypes.Type(value = DdlStep.Move.class, name = "move"),
  @JsonSubTypes.Type(value = DdlStep.Retire.class, name = "retire"),
  @JsonSubTypes.Type(value = DdlStep.Empty.class, name = "empty"),
  @JsonSubTypes.Type(value = DdlStep.KeepHistory.class, name = "keepHistory"),
  @JsonSubTypes.Type(value = DdlStep.Publish.class, name = "publish"),
  @JsonSubTypes.Type(value = DdlStep.Cancel.class, name = "cancel"),
  @JsonSubTypes.Type(value = DdlStep.Attach.class, name = "attach"),
  @JsonSubTypes.Type(value = DdlStep.Follow.class, name = "follow"),
  @JsonSubTypes.Type(value = DdlStep.Reshard.class, name = "reshard")
})
public sealed interface DdlStep {
  /**
   * The source tables or {@link Tenant#queue}s that wait for it, and halt if ClickHouse refuses it.
   */
  List<TableId> sources();

  /** The names in ClickHouse whose tables it changes. */
  List<TableId> names();

  /**
   * Whether other sources must stop for it, as when it changes what the tables of those names are,
   * and not only their rows.
   */
  default boolean reshapes() {
    return !(this instanceof Empty
        || this instanceof KeepHistory
        || this instanceof Publish
        || this instanceof Follow);
  }

  /**
   * Puts a new table or view under a name that is free, or in the place of the one that it
   * replaces.
   *
   * @param fill what follows the new table's name in an INSERT; empty for none
   * @param keep whether the replaced table is kept for good
   * @param reads the staging table that {@code fill} reads, if any
   * @param from the target that it reads, unless that is the one which it replaces
   */
  record Create(
      @JsonProperty("source") TableId source,
      @JsonProperty("target") TableId target,
      @JsonProperty("marker") Marker marker,
      @JsonProperty("view") boolean view,
      @JsonProperty("definition") String definition,
      @JsonProperty("replaces") Marker replaces,
      @JsonProperty("fill") String fill,
      @JsonProperty("keep") boolean keep,
      @JsonProperty("reads") @JsonInclude(JsonInclude.Include.NON_NULL)
          @Nullable StagingTable reads,
      @JsonProperty("from") @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable Layout from)
      implements DdlStep {
    public Create(
        TableId source,
        TableId target,
        Marker marker,
        boolean view,
        String definition,
        Marker replaces,
        String fill,
        boolean keep) {
      this(source, target, marker, view, definition, replaces, fill, keep, null, null);
    }

    /**
     * Whether the name has a table without rows afterwards, whatever it had. One that replaces
     * itself only comes to the shards that lack it.
     */
    public boolean makesEmpty() {
      return fill.isEmpty() && !replaces.equals(marker);
    }

    /** For one shard, which counts from 1. */
    public Create on(int shard) {
      return new Create(
          source,
          target,
          marker,
          view,
          definition,
          replaces,
          fill,
          keep,
          reads == null ? null : reads.on(shard),
          from);
    }

    public static Create table(TableId source, TableId target, Marker marker, String definition) {
      return new Create(source, target, marker, false, definition, Marker.NONE, "", false);
    }

    @Override
    public List<TableId> names() {
      return List.of(target);
    }

    @Override
    public List<TableId> sources() {
      return List.of(source);
    }
  }

  record Alter(
      @JsonProperty("source") TableId source,
      @JsonProperty("target") TableId target,
      @JsonProperty("from") Marker from,
      @JsonProperty("to") Marker to,
      @JsonProperty("clauses") List<String> clauses)
      implements DdlStep {
    /** Whether it does more than change constraints, for which no mutation is in the way. */
    public boolean changesColumns() {
      return !clauses.stream().allMatch(clause -> clause.matches("(?s)(ADD|DROP) CONSTRAINT .*"));
    }

    @Override
    public List<TableId> names() {
      return List.of(target);
    }

    @Override
    public List<TableId> sources() {
      return List.of(source);
    }
  }

  /** Tables that all change their names at once. */
  record Move(
      @JsonProperty("sources") List<TableId> sources,
      @JsonProperty("trips") List<NameChange> nameChanges)
      implements DdlStep {
    @Override
    public List<TableId> names() {
      return nameChanges.stream().flatMap(it -> Stream.of(it.from(), it.to())).toList();
    }
  }

  record NameChange(
      @JsonProperty("marker") Marker marker,
      @JsonProperty("from") TableId from,
      @JsonProperty("to") TableId to) {}

  /** Takes a table out of sight. Unless it is kept, it is dropped a day later. */
  record Retire(
      @JsonProperty("source") TableId source,
      @JsonProperty("target") TableId target,
      @JsonProperty("marker") Marker marker,
      @JsonProperty("keep") boolean keep)
      implements DdlStep {
    @Override
    public List<TableId> names() {
      return List.of(target);
    }

    @Override
    public List<TableId> sources() {
      return List.of(source);
    }
  }

  /** Deletes the rows below a version. */
  record Empty(
      @JsonProperty("source") TableId source,
      @JsonProperty("layout") Layout layout,
      @JsonProperty("before") Version before)
      implements DdlStep {
    @Override
    public List<TableId> names() {
      return List.of(layout.target());
    }

    @Override
    public List<TableId> sources() {
      return List.of(source);
    }
  }

  /**
   * Copies the rows that a target had before Baton to a table that is kept: all, or one tenant's.
   */
  record KeepHistory(
      @JsonProperty("source") TableId source,
      @JsonProperty("target") TableId target,
      @JsonProperty("marker") Marker marker,
      @JsonProperty("upTo") Version upTo,
      @JsonProperty("tenant") @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable Tenant tenant)
      implements DdlStep {
    @Override
    public List<TableId> names() {
      return List.of(target);
    }

    @Override
    public List<TableId> sources() {
      return List.of(source);
    }
  }

  /**
   * Stops one source's rows while another's plan changes a target that they share, and then checks
   * the outcome.
   *
   * @param marker that the target must have by then; {@link Marker#NONE} if any will do
   */
  record Follow(
      @JsonProperty("source") TableId source,
      @JsonProperty("target") TableId target,
      @JsonProperty("marker") Marker marker)
      implements DdlStep {
    @Override
    public List<TableId> names() {
      return List.of(target);
    }

    @Override
    public List<TableId> sources() {
      return List.of(source);
    }
  }

  /**
   * Moves a local table's rows to the shards that they belong on. Readers use a second table
   * meanwhile, which has them there already.
   *
   * @param via that table
   * @param rebuild of the target, from that table
   * @param columns all that the target stores
   * @param replaces whether only the latest version of each row counts
   */
  record Reshard(
      @JsonProperty("via") Create via,
      @JsonProperty("rebuild") Create rebuild,
      @JsonProperty("sharding") Sharding sharding,
      @JsonProperty("columns") List<String> columns,
      @JsonProperty("replaces") boolean replaces)
      implements DdlStep {
    @Override
    public List<TableId> names() {
      return rebuild.names();
    }

    @Override
    public List<TableId> sources() {
      return rebuild.sources();
    }
  }

  /** Creates a materialized view on each server that lacks it. */
  record Attach(
      @JsonProperty("source") TableId source,
      @JsonProperty("view") TableId view,
      @JsonProperty("definition") String definition)
      implements DdlStep {
    @Override
    public List<TableId> names() {
      return List.of(view);
    }

    @Override
    public List<TableId> sources() {
      return List.of(source);
    }
  }

  /** Inserts one slice of a staged difference, once. */
  record Publish(
      @JsonProperty("source") TableId source,
      @JsonProperty("layout") Layout layout,
      @JsonProperty("stage") StagingTable stage,
      @JsonProperty("slice") int slice)
      implements DdlStep {
    @Override
    public List<TableId> names() {
      return List.of(layout.target());
    }

    @Override
    public List<TableId> sources() {
      return List.of(source);
    }
  }

  /**
   * Appends to a changelog, with the opposite sign, the rows that one table of several still has in
   * it. Other sources stop for it, since their blocks would push its tokens out of the window.
   *
   * @param upTo the counter that those lie below. The new rows lie just above it
   */
  record Cancel(
      @JsonProperty("source") TableId source,
      @JsonProperty("layout") Layout layout,
      @JsonProperty("upTo") Version upTo,
      @JsonProperty("commitMicros") long commitMicros)
      implements DdlStep {
    @Override
    public List<TableId> names() {
      return List.of(layout.target());
    }

    @Override
    public List<TableId> sources() {
      return List.of(source);
    }
  }
}
