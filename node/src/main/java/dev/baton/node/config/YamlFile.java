package dev.baton.node.config;

import java.io.StringReader;
import java.util.ArrayList;
import java.util.List;
import org.yaml.snakeyaml.Yaml;
import org.yaml.snakeyaml.error.Mark;
import org.yaml.snakeyaml.error.MarkedYAMLException;
import org.yaml.snakeyaml.error.YAMLException;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.NodeTuple;
import org.yaml.snakeyaml.nodes.ScalarNode;
import org.yaml.snakeyaml.nodes.SequenceNode;
import org.yaml.snakeyaml.nodes.Tag;
import org.yaml.snakeyaml.reader.ReaderException;

/**
 * Flattens YAML into dotted keys. It reads the syntax tree and constructs no objects, so {@code
 * 0123} and {@code no} stay the text that was typed.
 */
final class YamlFile {
  private static final int MAX_DEPTH = 8;

  /** An alias can make a section its own child. */
  private static final int MAX_KEY = 100;

  private static final int MAX_ENTRIES = 1000;
  private static final String QUOTE = "Put the value in single quotes.";

  private final String file;
  private final Findings findings;
  private final List<Entry> entries = new ArrayList<>();

  private YamlFile(String file, Findings findings) {
    this.file = file;
    this.findings = findings;
  }

  static List<Entry> parse(String file, String text, Findings findings) {
    YamlFile yaml = new YamlFile(file, findings);
    // SnakeYAML's own messages quote the file, which holds passwords, so none is passed on.
    try {
      new Yaml().composeAll(new StringReader(text)).forEach(yaml::document);
    } catch (MarkedYAMLException e) {
      throw yaml.syntaxError(e, text);
    } catch (ReaderException e) {
      throw new ConfigurationException(
          "%s holds the control character U+%04X. Remove it, and save the file as UTF-8."
              .formatted(
                  TextFile.at(file, text, text.indexOf(e.getCodePoint())), e.getCodePoint()));
    } catch (YAMLException e) {
      throw new ConfigurationException(
          file + " nests too deeply or has too many aliases. Write flat keys, one on each line.");
    }
    return yaml.entries;
  }

  private void document(Node root) {
    if (root instanceof MappingNode mapping) {
      section("", mapping);
    } else if (!(root instanceof ScalarNode scalar && scalar.getValue().isEmpty())) {
      throw new ConfigurationException(
          at(root.getStartMark())
              + ": expected lines of \"key: value\", with a space after the colon."
              + " A file of key=value lines needs a name that ends in .properties.");
    }
  }

  private void section(String prefix, MappingNode mapping) {
    for (NodeTuple pair : mapping.getValue()) {
      String origin = at(pair.getKeyNode().getStartMark());
      if (pair.getKeyNode() instanceof ScalarNode name) {
        value(prefix + name.getValue(), pair.getValueNode(), origin);
      } else {
        findings.error(origin, "the key", "is not plain text. Write \"key: value\".");
      }
    }
  }

  private void value(String key, Node node, String origin) {
    boolean known = ConfigKey.named(key).isPresent() || IgnoredKey.named(key).isPresent();
    if (node instanceof MappingNode mapping
        && ConfigKey.isSection(key)
        && key.length() < MAX_KEY
        && entries.size() < MAX_ENTRIES) {
      section(key + ".", mapping);
    } else if (!known) {
      boolean blank = node instanceof ScalarNode scalar && scalar.getValue().isEmpty();
      entries.add(Entry.of(firstKeyBelow(key, node), blank ? "" : "?", origin));
    } else if (node instanceof SequenceNode list) {
      List<String> items = list.getValue().stream().map(item -> text(key, item, origin)).toList();
      entries.add(new Entry(key, items, true, origin));
    } else if (node instanceof MappingNode map && key.equals(Key.DATABASE_OVERRIDES.toString())) {
      List<String> pairs =
          map.getValue().stream()
              .map(
                  p ->
                      text(key, p.getKeyNode(), origin) + ":" + text(key, p.getValueNode(), origin))
              .toList();
      entries.add(new Entry(key, pairs, true, origin));
    } else {
      entries.add(Entry.of(key, text(key, node, origin), origin));
    }
  }

  private String text(String key, Node node, String origin) {
    if (!(node instanceof ScalarNode scalar)) {
      findings.error(origin, key, "has keys or lists below it. Check the indentation. " + QUOTE);
      return "";
    }
    // Unquoted, a password such as !abc or &abc would silently be the empty text.
    boolean tagged = !scalar.getTag().startsWith(Tag.PREFIX);
    if (tagged || (scalar.getAnchor() != null && scalar.getValue().isEmpty())) {
      findings.error(origin, key, "starts with ! or &, which YAML takes for itself. " + QUOTE);
    }
    boolean folded =
        scalar.isPlain() && scalar.getStartMark().getLine() != scalar.getEndMark().getLine();
    // A statement of the connector's may well run over several lines.
    if (folded
        && !key.matches(".*\\.(ddl|delete|select|insert|view)")
        && scalar.getValue().replace(", ", ",").contains(" ")) {
      findings.error(origin, key, "runs on into the next line. Check that line's indentation.");
      return "";
    }
    boolean absent =
        scalar.getTag().equals(Tag.NULL)
            && ConfigKey.named(key).filter(ConfigKey::secret).isEmpty();
    return absent ? "" : scalar.getValue();
  }

  /** One whole key says enough about a misspelt section, and aliases can make the rest endless. */
  private static String firstKeyBelow(String section, Node node) {
    StringBuilder key = new StringBuilder(section);
    Node below = node;
    for (int depth = 0; depth < MAX_DEPTH; depth++) {
      if (!(below instanceof MappingNode mapping)
          || mapping.getValue().isEmpty()
          || !(mapping.getValue().get(0).getKeyNode() instanceof ScalarNode name)) {
        break;
      }
      key.append('.').append(name.getValue());
      below = mapping.getValue().get(0).getValueNode();
    }
    return key.toString();
  }

  private ConfigurationException syntaxError(MarkedYAMLException e, String text) {
    int pasted = text.indexOf(":\u00A0");
    if (pasted >= 0) {
      return new ConfigurationException(
          TextFile.at(file, text, pasted)
              + ": a no-break space follows the colon. Type a plain space.");
    }
    String said = e.getContext() + " " + e.getProblem();
    Mark mark = e.getProblemMark();
    String cause;
    if (said.contains("(TAB)")) {
      cause = "YAML allows no tab here. Use spaces.";
    } else if (said.contains("'`'") && text.contains("```")) {
      cause = "``` belongs to the page that this was copied from. Remove those lines.";
    } else if (said.contains("escape")) {
      cause = "a backslash in double quotes starts an escape. " + QUOTE;
    } else if (said.contains("quoted scalar")) {
      mark = e.getContextMark();
      cause = "a quote is never closed. Close it.";
    } else if (said.contains("simple key")) {
      mark = e.getContextMark();
      cause = "expected \"key: value\", with a space after the colon.";
    } else {
      cause =
          "this is not valid YAML. Check the indentation and the space after each colon, here and"
              + " on the line above, and put values with special characters in single quotes.";
    }
    return new ConfigurationException((mark == null ? file : at(mark)) + ": " + cause);
  }

  private String at(Mark mark) {
    return file + ", line " + (mark.getLine() + 1);
  }
}
