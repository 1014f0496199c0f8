package dev.baton.coordinator.election;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLDecoder;
import java.net.URLEncoder;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The content of a Keeper node, as lines of {@code key=value}. Unknown keys are ignored and missing
 * ones read as empty, so that releases can differ and a stray node stops no election.
 */
final class Fields {
  private final Map<String, String> values = new TreeMap<>();

  static Fields parse(byte @Nullable [] data) {
    Fields fields = new Fields();
    if (data != null) {
      new String(data, UTF_8)
          .lines()
          .map(line -> line.split("=", 2))
          .filter(pair -> pair.length == 2)
          .forEach(pair -> fields.values.put(pair[0], pair[1]));
    }
    return fields;
  }

  Fields with(String key, Object value) {
    values.put(key, URLEncoder.encode(value.toString(), UTF_8));
    return this;
  }

  String text(String key) {
    try {
      return URLDecoder.decode(values.getOrDefault(key, ""), UTF_8);
    } catch (IllegalArgumentException malformed) {
      return "";
    }
  }

  /** The values of the keys that start with a prefix, by the rest of their names. */
  Map<String, String> below(String prefix) {
    return values.keySet().stream()
        .filter(key -> key.startsWith(prefix))
        .collect(Collectors.toUnmodifiableMap(key -> key.substring(prefix.length()), this::text));
  }

  int number(String key) {
    String text = text(key);
    return text.matches("[0-9]{1,9}") ? Integer.parseInt(text) : 0;
  }

  byte[] bytes() {
    StringBuilder lines = new StringBuilder();
    values.forEach((key, value) -> lines.append(key).append('=').append(value).append('\n'));
    return lines.toString().getBytes(UTF_8);
  }
}
