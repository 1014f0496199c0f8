package dev.baton.node.config;

import dev.baton.node.util.Hashes;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The values of the known keys, by type. A bad one is noted in the findings and a stand-in is
 * returned, so that reading goes on. Messages name the key and its line but never the value, as a
 * slip of the hand can put a password anywhere.
 */
final class Values {
  /** Not after a backslash, nor within the braces of a regular expression's {1,3}. */
  private static final Pattern SEPARATOR = Pattern.compile("(?<!\\\\),(?!\\d*})|\\R");

  /** One key in the connector's Kubernetes sample has a stray backquote. */
  private static final Pattern PLAIN_KEY = Pattern.compile("[\\w.`-]{1,100}");

  private static final Pattern CURLY_QUOTES = Pattern.compile("[“„‘].*[”“’]");
  private static final Pattern SHELL_VARIABLE = Pattern.compile("\\$\\{\\w+}");

  private final Map<ConfigKey, Entry> entries = new HashMap<>();
  private final Map<String, Entry> leftovers = new LinkedHashMap<>();
  private final Path file;
  private final Placeholders placeholders;
  private final Findings findings;
  private final Map<String, String> digests;

  /** Whose keys stand for the top-level ones; empty for none. */
  private final String source;

  /** Reads the file, then lays each {@code KEY=VALUE} over it. */
  Values(Path file, List<String> overrides, Host host) {
    this.file = file;
    this.findings = new Findings();
    this.digests = new TreeMap<>();
    this.source = "";
    this.placeholders = new Placeholders(host.environment(), file);
    String name = file.toString();
    String text = TextFile.read(file);
    if (text.isBlank() && overrides.isEmpty()) {
      throw new ConfigurationException(name + " is empty. Check the path.");
    }
    Map<String, Entry> seen = new HashMap<>();
    for (Entry entry :
        name.toLowerCase(Locale.ROOT).endsWith(".properties")
            ? PropertiesFile.parse(name, text, findings)
            : YamlFile.parse(name, text, findings)) {
      Entry first = seen.putIfAbsent(entry.key(), entry);
      if (first != null
          && (ConfigKey.named(entry.key()).isPresent() || leftovers.containsKey(entry.key()))) {
        findings.error(
            entry.origin(), entry.key(), "is set twice; see " + first.origin() + ". Keep one.");
      } else {
        accept(entry);
      }
    }
    for (String override : overrides) {
      String[] pair = override.split("=", 2);
      if (pair.length == 2) {
        accept(Entry.of(pair[0].strip(), pair[1], "command line"));
      } else {
        findings.error("command line", "--set", "has no \"=\". Write --set KEY=VALUE.");
      }
    }
    leftovers.forEach((key, entry) -> IgnoredKey.named(key).orElseThrow().judge(entry, findings));
  }

  private Values(Values all, String source) {
    this.file = all.file;
    this.placeholders = all.placeholders;
    this.findings = all.findings;
    this.digests = all.digests;
    this.source = source;
    leftovers.putAll(all.leftovers);
    entries.putAll(all.entries);
    all.entries.forEach(
        (key, entry) -> {
          if (key instanceof SourceKey own && own.source().equals(source)) {
            entries.put(own.key(), entry);
          }
        });
  }

  /** The names under {@code sources}, sorted. */
  List<String> sources() {
    return entries.keySet().stream()
        .flatMap(key -> key instanceof SourceKey own ? Stream.of(own.source()) : Stream.empty())
        .distinct()
        .sorted()
        .toList();
  }

  /** The values as they hold for one source. Findings and digests go to this one's. */
  Values of(String name) {
    return new Values(this, name);
  }

  private void accept(Entry entry) {
    String name = entry.key();
    Optional<ConfigKey> key = ConfigKey.named(name);
    if (key.isPresent()) {
      put(key.get(), entry);
    } else if (PLAIN_KEY.matcher(name).matches() && IgnoredKey.named(name).isPresent()) {
      leftovers.put(name, entry);
    } else if (!PLAIN_KEY.matcher(name).matches()) {
      findings.error(
          entry.origin(),
          "the key",
          "has a space, an invisible character or a sign that no key has. Type it again.");

    } else if (!(entry.blank() && ConfigKey.isSection(name))) {
      findings.error(
          entry.origin(),
          name,
          "is not a known key. Did you mean " + ConfigKey.nearest(name) + "?");
    }
  }

  private void put(ConfigKey key, Entry entry) {
    Entry other = entries.put(key, entry);
    if (other != null && !other.key().equals(entry.key())) {
      boolean loses = other.key().equals(key.toString());
      entries.put(key, loses ? other : entry);
      findings.warn(
          (loses ? entry : other)
              + " is ignored: "
              + (loses ? other : entry).key()
              + " is set too.");
    }
  }

  /** Whether the key has a value. */
  boolean has(ConfigKey key) {
    Entry entry = entries.get(key);
    return entry != null && !entry.blank();
  }

  /** Those that are set, sorted. */
  List<RuleKey> ruleKeys() {
    return entries.keySet().stream()
        .filter(RuleKey.class::isInstance)
        .map(RuleKey.class::cast)
        .sorted(Comparator.comparing(RuleKey::toString))
        .toList();
  }

  /** Whether a key of Altinity's connector is set whose name matches. */
  boolean hasLeftover(String regex) {
    return leftovers.keySet().stream().anyMatch(name -> name.matches(regex));
  }

  /** As typed; empty if it is not set. */
  String leftover(String name) {
    Entry entry = leftovers.get(name);
    return entry == null ? "" : String.join(",", entry.parts());
  }

  /** Notes a warning about the key, if it has a value; {@code text} goes on from its name. */
  void warn(ConfigKey key, String text) {
    if (has(key)) {
      findings.warn(entries.get(key) + " " + text);
    }
  }

  /** By key, a digest of each value that was read, or of the file that it names. */
  Map<String, String> digests() {
    return Map.copyOf(digests);
  }

  Findings findings() {
    return findings;
  }

  /** Notes an error about the key; {@code text} goes on from its name. */
  void reject(ConfigKey key, String text) {
    Entry entry = entries.get(key);
    findings.error(
        entry == null ? file.toString() : entry.origin(),
        entry == null ? ownKey(key).toString() : entry.key(),
        text);
  }

  void require(ConfigKey key, String what) {
    if (items(key).isEmpty()) {
      reject(key, "is missing. Set it to " + what + ".");
    }
  }

  /** Without surrounding spaces. An empty value means the default. */
  String text(ConfigKey key) {
    String text = strip(single(key));
    return text.isEmpty() ? key.fallback() : text;
  }

  Optional<String> optional(ConfigKey key) {
    return Optional.of(text(key)).filter(text -> !text.isEmpty());
  }

  /** Exactly as typed; absent only if the key is. */
  Optional<Secret> secret(ConfigKey key) {
    return entries.containsKey(key) ? Optional.of(new Secret(single(key))) : Optional.empty();
  }

  /** The content of the file that the key names. A relative path starts beside this file. */
  Optional<byte[]> file(ConfigKey key) {
    try {
      Optional<byte[]> content =
          optional(key).map(name -> TextFile.bytes(file.resolveSibling(name), "names a file that"));
      content.ifPresent(
          bytes -> digests.put(typedKey(key) + "'s file", Hashes.of(bytes, bytes.length)));
      return content;
    } catch (ConfigurationException | InvalidPathException e) {
      reject(
          key,
          e instanceof InvalidPathException
              ? "is not a path. Name a file."
              : String.valueOf(e.getMessage()));
      return Optional.empty();
    }
  }

  /** Each item of a list that {@code parser} takes without throwing {@link BadValue}. */
  <T> List<T> list(ConfigKey key, Function<String, T> parser) {
    List<String> items = items(key);
    List<T> parsed = new ArrayList<>();
    for (int i = 0; i < items.size(); i++) {
      try {
        parsed.add(parser.apply(items.get(i)));
      } catch (BadValue e) {
        reject(key, (items.size() > 1 ? "(item " + (i + 1) + ") " : "") + e.getMessage());
      }
    }
    return List.copyOf(parsed);
  }

  int integer(ConfigKey key, int min, int max) {
    return (int) number(key, min, max).orElseThrow().longValue();
  }

  /** Absent if the key has neither a value nor a fixed default. */
  Optional<Long> number(ConfigKey key, long min, long max) {
    return optional(key)
        .map(
            text -> {
              String digits = text.replace("_", "");
              long number = digits.matches("\\+?\\d{1,18}") ? Long.parseLong(digits) : -1;
              if (number >= min && number <= max) {
                return number;
              }
              reject(key, "must be a whole number from " + min + " to " + max + ", with no unit.");
              return key.fallback().isEmpty() ? min : Long.parseLong(key.fallback());
            });
  }

  Duration millis(ConfigKey key, int min) {
    return Duration.ofMillis(integer(key, min, Integer.MAX_VALUE));
  }

  boolean flag(ConfigKey key) {
    return switch (text(key).toLowerCase(Locale.ROOT)) {
      case "true", "yes", "on" -> true;
      case "false", "no", "off" -> false;
      default -> {
        reject(key, "must be true or false.");
        yield false;
      }
    };
  }

  /** One of {@code choices}, which may be typed in any letter case. */
  String choice(ConfigKey key, String... choices) {
    String text = text(key).toLowerCase(Locale.ROOT);
    if (Arrays.asList(choices).contains(text)) {
      return text;
    }
    reject(key, "must be one of " + String.join(", ", choices) + ".");
    return key.fallback();
  }

  <E extends Enum<E>> E choice(ConfigKey key, Class<E> type) {
    String[] names =
        Arrays.stream(type.getEnumConstants())
            .map(constant -> constant.name().toLowerCase(Locale.ROOT))
            .toArray(String[]::new);
    return Enum.valueOf(type, choice(key, names).toUpperCase(Locale.ROOT));
  }

  /** The key by which this source would set a value. */
  private ConfigKey ownKey(ConfigKey key) {
    return !source.isEmpty() && key instanceof Key plain && SourceKey.isInherited(plain)
        ? new SourceKey(source, plain)
        : key;
  }

  /** That key if it is set, and else the one that it inherits. */
  private ConfigKey typedKey(ConfigKey key) {
    return entries.containsKey(ownKey(key)) ? ownKey(key) : key;
  }

  private List<String> items(ConfigKey key) {
    return parts(key).stream()
        .flatMap(SEPARATOR::splitAsStream)
        .map(item -> strip(item.replace("\\,", ",")))
        .filter(item -> !item.isEmpty())
        .toList();
  }

  /** No-break spaces too, which come with text that is pasted from a web page. */
  private static String strip(String text) {
    return text.replaceAll("^[\\h\\v]+|[\\h\\v]+$", "");
  }

  private String single(ConfigKey key) {
    Entry entry = entries.get(key);
    if (entry != null && entry.list()) {
      reject(key, "takes one value, not a list. If the brackets belong to it, put it in quotes.");
      return "";
    }
    return String.join("", parts(key));
  }

  /** Filled in on use, so that a client needs none of the secrets that only a node uses. */
  private List<String> parts(ConfigKey key) {
    Entry entry = entries.get(key);
    if (entry == null) {
      return List.of();
    }
    if (entry.parts().stream().anyMatch(SHELL_VARIABLE.asMatchPredicate())) {
      findings.warn(entry + " is taken as typed. For an environment variable, write ${env:NAME}.");
    }
    if (CURLY_QUOTES.matcher(String.join(",", entry.parts())).matches()) {
      if (key.secret()) {
        findings.warn(entry + " includes its curly quotes, as typed.");
      } else {
        reject(key, "is in curly quotes, which are no quotes here. Remove them.");
      }
    }
    try {
      List<String> filled = entry.parts().stream().map(placeholders::fill).toList();
      digests.put(typedKey(key).toString(), Hashes.of(filled.toString()));
      return filled;
    } catch (BadValue e) {
      reject(key, String.valueOf(e.getMessage()));
      return List.of();
    }
  }
}
