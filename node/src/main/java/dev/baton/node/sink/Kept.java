package dev.baton.node.sink;

import dev.baton.node.schema.Column;
import dev.baton.node.types.Encoding;

/**
 * A column of a target that keeps its own encoding. This is a stored format.
 *
 * @param column the source's
 * @param type the target's
 */
public record Kept(Encoding encoding, Column column, String type) {
  public String write(String value) {
    return encoding.write(value, column, type);
  }
}
