package dev.baton.node.config;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.baton.coordinator.table.TableId;
import java.util.Map;

/**
 * The keys {@code tables.LABEL.*} of one label.
 *
 * @param values by what follows the label, without {@code match}
 */
public record TableRule(
    @JsonProperty("label") String label,
    @JsonProperty("match") String match,
    @JsonProperty("values") Map<String, String> values) {
  public boolean matches(TableId table) {
    return NamePatterns.matches(match, table.toString());
  }

  boolean hashes() {
    return values.containsKey(TableRules.HASH);
  }

  /** As the file has it. */
  public String key(String name) {
    return new RuleKey(label, name).toString();
  }
}
