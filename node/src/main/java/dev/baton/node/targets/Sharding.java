package dev.baton.node.targets;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * How a target's rows are divided among the shards: by a hash of some columns, modulo the sum of
 * the weights, as a Distributed table divides them.
 *
 * @param weights as in {@link Shards}
 * @param types that the target has for the columns
 */
public record Sharding(
    @JsonProperty("weights") List<Integer> weights,
    @JsonProperty("columns") List<String> columns,
    @JsonProperty("types") List<String> types) {
  /**
   * What is hashed of a value. All types of one form give an equal value the same text, so that a
   * wider type moves no row.
   */
  public enum Form {
    NUMBER("U?Int\\d+|Decimal\\(.*"),
    TEXT("String"),
    DAY("Date(32)?"),
    INSTANT("DateTime.*"),
    /** Only ClickHouse knows its text. */
    OTHER(".*");

    private final String types;

    Form(String types) {
      this.types = types;
    }

    public static Form of(String type) {
      return Stream.of(values())
          .filter(it -> plain(type).matches("(?s)" + it.types))
          .findFirst()
          .orElseThrow();
    }
  }

  /** A type without LowCardinality and Nullable. */
  public static String plain(String type) {
    return type.replaceFirst("^LowCardinality\\((.*)\\)$", "$1")
        .replaceFirst("^Nullable\\((.*)\\)$", "$1");
  }

  /**
   * For each shard, the sum of its weight and those before it. A hash's remainder belongs to the
   * first shard whose sum is above it.
   */
  public List<Integer> bounds() {
    List<Integer> bounds = new ArrayList<>();
    int sum = 0;
    for (int weight : weights) {
      sum += weight;
      bounds.add(sum);
    }
    return bounds;
  }

  /** For rows in which the columns have other names. */
  public Sharding renamed(UnaryOperator<String> name) {
    return new Sharding(weights, columns.stream().map(name).toList(), types);
  }
}
