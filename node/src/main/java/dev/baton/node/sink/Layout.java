package dev.baton.node.sink;

import dev.baton.coordinator.ledger.TableId;
import java.util.List;

/**
 * How a source table's rows go into its target.
 *
 * @param columns the source columns that are sent, in the source's order
 * @param types the type that each is encoded as; ClickHouse casts it to the target's
 * @param identity the columns of the target's sorting and partition keys: a change to one of them
 *     is a delete and an insert
 */
public record Layout(
    TableId target,
    List<String> columns,
    List<String> types,
    List<String> identity,
    String versionColumn,
    String deletedColumn) {}
