package dev.baton.node.targets;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.baton.node.codec.Encoding;
import dev.baton.node.schema.Column;
import java.util.Optional;

/**
 * A column of a target that keeps its own encoding.
 *
 * @param column the source's
 * @param type the target's
 */
public record EncodedColumn(
    @JsonProperty("encoding") Encoding encoding,
    @JsonProperty("column") Column column,
    @JsonProperty("type") String type) {
  public String write(String value) {
    return encoding.write(value, column, type);
  }

  public Optional<String> guard(String value) {
    return encoding.guard(value, column, type);
  }
}
