package dev.baton.node.config;

import com.google.common.base.Preconditions;
import com.google.common.base.Strings;
import dev.baton.coordinator.problem.Code;
import dev.baton.coordinator.problem.ProblemException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Matches names against the regular expressions of a list, whole and in any letter case. */
public final class NamePatterns {
  /** A name has at most 200 characters, so only runaway backtracking reads so many. */
  private static final int MOST_READS = 2_000_000;

  /** In a template, what stands for a group of a pattern. */
  static final Pattern GROUP = Pattern.compile("\\$(\\d)");

  /** Holds only the patterns of the configurations that this process has seen. */
  private static final Map<String, Pattern> COMPILED = new ConcurrentHashMap<>();

  private NamePatterns() {}

  /** Throws if one of them would take too long to tell. */
  static boolean anyMatches(List<String> patterns, String name) {
    return patterns.stream().anyMatch(pattern -> matches(pattern, name));
  }

  public static boolean matches(String pattern, String name) {
    return matcher(pattern, name).matches();
  }

  /** A template with the groups of a pattern filled in. The pattern must match the name. */
  static String fill(String template, String pattern, String name) {
    Matcher match = matcher(pattern, name);
    Preconditions.checkArgument(match.matches());
    return GROUP
        .matcher(template)
        .replaceAll(
            group ->
                Matcher.quoteReplacement(
                    Strings.nullToEmpty(match.group(Integer.parseInt(group.group(1))))));
  }

  /** Whether one of them could match a name that begins so. */
  static boolean anyMayMatch(List<String> patterns, String beginning) {
    return patterns.stream()
        .map(pattern -> matcher(pattern, beginning))
        .anyMatch(matcher -> matcher.matches() || matcher.hitEnd());
  }

  private static Matcher matcher(String pattern, String name) {
    return COMPILED
        .computeIfAbsent(
            pattern, text -> Pattern.compile(text, Pattern.CASE_INSENSITIVE | Pattern.DOTALL))
        .matcher(new Counted(pattern, name));
  }

  /** A name that ends the match once it has been read too often. */
  private static final class Counted implements CharSequence {
    private final String pattern;
    private final String name;
    private int reads;

    Counted(String pattern, String name) {
      this.pattern = pattern;
      this.name = name;
    }

    @Override
    public char charAt(int index) {
      if (++reads > MOST_READS) {
        throw new ProblemException(
            Code.SETTING_WRONG,
            "the pattern %s in the settings takes too long on the name %s".formatted(pattern, name),
            "Write it without a repetition inside a repetition, and restart the nodes.");
      }
      return name.charAt(index);
    }

    @Override
    public int length() {
      return name.length();
    }

    @Override
    public CharSequence subSequence(int start, int end) {
      return name.subSequence(start, end);
    }

    @Override
    public String toString() {
      return name;
    }
  }
}
