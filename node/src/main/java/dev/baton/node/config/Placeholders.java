package dev.baton.node.config;

import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Fills in {@code ${env:NAME}} and {@code ${file:PATH}}. What they bring is not expanded again.
 *
 * @param config the file that relative paths lie beside
 */
record Placeholders(Map<String, String> environment, Path config) {
  private static final Pattern PLACEHOLDER = Pattern.compile("\\$\\{(env|file):([^}]*)}");

  String fill(String text) {
    return PLACEHOLDER.matcher(text).replaceAll(found -> Matcher.quoteReplacement(lookUp(found)));
  }

  private String lookUp(MatchResult found) {
    String name = found.group(2).strip();
    if (found.group(1).equals("env")) {
      String value = environment.get(name);
      if (value == null) {
        throw new BadValue(
            "needs the environment variable " + name + ", which is not set. Set it.");
      }
      return value;
    }
    try {
      return TextFile.read(config.resolveSibling(name)).replaceFirst("[\\r\\n]+\\z", "");
    } catch (ConfigurationException e) {
      throw new BadValue("needs a file, but " + e.getMessage());
    } catch (InvalidPathException e) {
      throw new BadValue("names a file that this system can't open. Check the path and LANG.");
    }
  }
}
