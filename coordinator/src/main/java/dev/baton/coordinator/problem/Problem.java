package dev.baton.coordinator.problem;

import dev.baton.coordinator.table.TableId;
import org.jspecify.annotations.Nullable;

/**
 * Something wrong, for an operator to read.
 *
 * @param message what happened, without a closing full stop
 * @param fix what to do, as whole sentences
 */
public record Problem(Code code, @Nullable TableId table, String message, String fix) {
  public static Problem of(Code code, String message, String fix) {
    return new Problem(code, null, message, fix);
  }

  /** The same problem, as one of that table. */
  public Problem about(TableId other) {
    return new Problem(code, other, message, fix);
  }

  @Override
  public String toString() {
    return code + ": " + (table == null ? "" : table + ": ") + message + ". " + fix;
  }
}
