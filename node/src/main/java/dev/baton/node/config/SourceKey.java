package dev.baton.node.config;

import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The key {@code sources.NAME.database.…}, which stands for a top-level key in one source. */
record SourceKey(String source, Key key) implements ConfigKey {
  private static final String INHERITED = "database.";
  private static final Pattern KEY = Pattern.compile("sources\\.(\\w[\\w-]{0,63})\\.(.+)");
  private static final Pattern SECTION =
      Pattern.compile("sources(?:\\.\\w[\\w-]{0,63}(?:\\.(database.*))?)?");

  static Optional<SourceKey> named(String text) {
    Matcher parts = KEY.matcher(text);
    return parts.matches()
        ? Key.named(parts.group(2))
            .filter(SourceKey::isInherited)
            .map(key -> new SourceKey(parts.group(1), key))
        : Optional.empty();
  }

  static boolean isSection(String text) {
    Matcher parts = SECTION.matcher(text);
    return parts.matches() && (parts.group(1) == null || Key.isSection(parts.group(1)));
  }

  /** The keys of the source that a mistyped key belongs to. */
  static Stream<SourceKey> besides(String text) {
    Matcher parts = KEY.matcher(text);
    String source = parts.matches() ? parts.group(1) : "NAME";
    return Stream.of(Key.values())
        .filter(SourceKey::isInherited)
        .map(key -> new SourceKey(source, key));
  }

  static boolean isInherited(Key key) {
    return key.toString().startsWith(INHERITED);
  }

  @Override
  public String fallback() {
    return key.fallback();
  }

  @Override
  public boolean secret() {
    return key.secret();
  }

  @Override
  public String toString() {
    return "sources." + source + "." + key;
  }
}
