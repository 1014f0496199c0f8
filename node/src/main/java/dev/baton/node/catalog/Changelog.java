package dev.baton.node.catalog;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import dev.baton.node.targets.Layout;
import org.jspecify.annotations.Nullable;

/**
 * A table's {@code __changes} table.
 *
 * @param past the view of the table at any time, if it has one
 * @param changedMicros when MySQL committed the DDL that its snapshot makes up for, or 0
 */
public record Changelog(
    @JsonProperty("layout") Layout layout,
    @JsonProperty("copy") SnapshotState snapshot,
    @JsonProperty("past") @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable Layout past,
    @JsonProperty("changedMicros") @JsonInclude(JsonInclude.Include.NON_DEFAULT)
        long changedMicros) {
  public Changelog(Layout layout, SnapshotState snapshot) {
    this(layout, snapshot, null, 0);
  }

  public Changelog with(Layout next) {
    return new Changelog(next, snapshot, past, changedMicros);
  }

  Changelog with(SnapshotState next) {
    return new Changelog(layout, next, past, changedMicros);
  }

  public Changelog changedAt(long micros) {
    return new Changelog(layout, snapshot, past, micros);
  }
}
