package dev.baton.chaos.cluster;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;

/** Finds errors and stack traces in a node's log, but for those that a scenario expects. */
final class LogErrors {
  private static final Pattern ENTRY = Pattern.compile("\\b(TRACE|DEBUG|INFO|WARN|ERROR)\\b");
  private static final Pattern FRAME = Pattern.compile("(?m)^\\s+at \\S+\\(.*\\)");

  private final List<Pattern> expected = new ArrayList<>();

  void expect(String regex) {
    expected.add(Pattern.compile(regex));
  }

  /** The offending entries: each a line with a level, and the lines up to the next. */
  List<String> in(String log) {
    List<StringBuilder> entries = new ArrayList<>(List.of(new StringBuilder()));
    for (String line : log.lines().toList()) {
      if (ENTRY.matcher(line).find() || line.startsWith("Exception in thread")) {
        entries.add(new StringBuilder());
      }
      entries.get(entries.size() - 1).append(line).append('\n');
    }
    return entries.stream()
        .map(StringBuilder::toString)
        .filter(entry -> isError(entry) || FRAME.matcher(entry).find())
        .filter(entry -> expected.stream().noneMatch(pattern -> pattern.matcher(entry).find()))
        .toList();
  }

  private static boolean isError(String entry) {
    var level = ENTRY.matcher(entry);
    return level.find() && level.group().equals("ERROR");
  }
}
