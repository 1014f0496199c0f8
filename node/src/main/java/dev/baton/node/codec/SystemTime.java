package dev.baton.node.codec;

import com.google.common.collect.Lists;
import dev.baton.node.schema.Column;
import dev.baton.node.schema.TableDefinition;
import java.util.Optional;

/**
 * Tells the present rows of a system-versioned table from its history, which MariaDB keeps and logs
 * among them. A delete is logged as an update that ends the row.
 *
 * @param index the place of the end in a row image
 */
public record SystemTime(int index, boolean isHidden) {
  /** The last microsecond that MariaDB's TIMESTAMP has, before and since 11.5. */
  private static final long END = 0x7FFF_FFFF_0F_423FL;

  private static final long LATER_END = 0xFFFF_FFFF_0F_423FL;

  public static Optional<SystemTime> of(TableDefinition table) {
    String name = table.traits().rowEnd();
    int index = Lists.transform(table.columns(), Column::name).indexOf(name);
    return name.isEmpty()
        ? Optional.empty()
        : Optional.of(new SystemTime(index < 0 ? table.columns().size() + 1 : index, index < 0));
  }

  /**
   * The image must have the end. A table that is versioned by transactions has the highest id
   * there.
   */
  public boolean isPresent(RowImage row) {
    long end = Bytes.big(row.body(), row.start(index), row.end(index) - row.start(index));
    return end == END || end == LATER_END || end == -1;
  }
}
