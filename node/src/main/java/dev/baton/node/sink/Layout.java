package dev.baton.node.sink;

import dev.baton.coordinator.ledger.TableId;
import java.util.List;

/**
 * How a source table's rows go into one target.
 *
 * @param columns the source columns that are sent, in the source's order
 * @param types the type that each is encoded as; ClickHouse casts it to the target's
 * @param identity the columns of the target's sorting and partition keys: a change to one of them
 *     is a delete and an insert
 * @param flagColumn one byte: whether the row is deleted, or in a changelog its sign
 * @param marker the constraint that the target has while this layout holds
 */
public record Layout(
    TableId target,
    List<String> columns,
    List<String> types,
    List<String> identity,
    String versionColumn,
    String flagColumn,
    Marker marker) {
  public Layout with(Marker next) {
    return new Layout(target, columns, types, identity, versionColumn, flagColumn, next);
  }

  public Layout at(TableId name) {
    return new Layout(name, columns, types, identity, versionColumn, flagColumn, marker);
  }
}
