package dev.baton.node.schema;

import dev.baton.coordinator.ledger.TableId;
import java.util.List;

/**
 * A MySQL table at one point of the binlog.
 *
 * @param columns all of them, generated and invisible ones too, in the order of a row image
 * @param key the primary key's columns, else those of a unique key of NOT NULL columns, else none
 */
public record TableDefinition(TableId id, List<Column> columns, List<String> key) {}
