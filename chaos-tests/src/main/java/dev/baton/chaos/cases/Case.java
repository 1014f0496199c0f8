package dev.baton.chaos.cases;

import dev.baton.chaos.process.Failure;
import dev.baton.chaos.process.Folders;
import dev.baton.chaos.stack.SourceKind;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A case file, cut into its directives and the stretches of SQL between them. */
public record Case(String name, List<Item> items) {
  private static final Pattern DIRECTIVE = Pattern.compile("-- ([a-z]+): ?(.*)");

  /** What an item does. All but {@code MYSQL} are written as {@code -- kind: text}. */
  enum Kind {
    MYSQL,
    CASE,
    SOURCES,
    CONFIG,
    ENV,
    STEP,
    CLICKHOUSE,
    VIEW,
    CHECK,
    EVENTUALLY,
    PROBLEM,
    UNEQUAL
  }

  record Item(int line, Kind kind, String text) {}

  /** One of the project's own. */
  public static Case named(String name) {
    return read(Folders.root().resolve("chaos-tests/src/test/resources/cases/" + name + ".sql"));
  }

  public static Case read(Path file) {
    try {
      return parse(file.getFileName().toString(), Files.readAllLines(file));
    } catch (IOException e) {
      throw new Failure("Can't read " + file, e);
    }
  }

  /** Whether it is meant for this kind of source. */
  public boolean suits(SourceKind source) {
    return items.stream()
        .filter(item -> item.kind() == Kind.SOURCES)
        .allMatch(item -> source.toString().matches(item.text().strip()));
  }

  static Case parse(String name, List<String> lines) {
    List<Item> items = new ArrayList<>();
    int start = 0;
    for (int i = 0; i < lines.size(); i++) {
      Matcher directive = DIRECTIVE.matcher(lines.get(i));
      if (directive.matches()) {
        addSql(items, lines, start, i);
        items.add(
            new Item(i + 1, kind(name + ":" + (i + 1), directive.group(1)), directive.group(2)));
        start = i + 1;
      }
    }
    addSql(items, lines, start, lines.size());
    return new Case(name, items);
  }

  private static void addSql(List<Item> items, List<String> lines, int start, int end) {
    String sql = String.join("\n", lines.subList(start, end)).strip();
    if (!sql.isEmpty()) {
      items.add(new Item(start + 1, Kind.MYSQL, sql));
    }
  }

  private static Kind kind(String place, String word) {
    for (Kind kind : Kind.values()) {
      if (kind != Kind.MYSQL && kind.name().equalsIgnoreCase(word)) {
        return kind;
      }
    }
    throw new Failure(place + ": there is no directive '" + word + "'; see docs/testing.md");
  }

  @Override
  public String toString() {
    return name;
  }
}
