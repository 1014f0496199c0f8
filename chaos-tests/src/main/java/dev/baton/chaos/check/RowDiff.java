package dev.baton.chaos.check;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Ascii;
import com.google.common.collect.LinkedListMultimap;
import com.google.common.collect.ListMultimap;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Pairs the target's rows with the source's by key; without a key, by all their values. */
final class RowDiff {
  private static final int MAX_EXAMPLES = 10;

  private final List<SourceColumn> columns;
  private final boolean keyless;
  private final ListMultimap<List<@Nullable String>, List<@Nullable String>> unmatched =
      LinkedListMultimap.create();
  private final List<String> examples = new ArrayList<>();
  private long rows;
  private long stray;
  private long differing;

  RowDiff(List<SourceColumn> columns) {
    this.columns = columns;
    keyless = columns.stream().noneMatch(SourceColumn::key);
  }

  void addSource(List<@Nullable String> row) {
    rows++;
    unmatched.put(key(row), row);
  }

  /** Call after all of the source's rows. */
  void addTarget(List<@Nullable String> row) {
    List<List<@Nullable String>> candidates = unmatched.get(key(row));
    if (candidates.isEmpty()) {
      stray++;
      note("stray " + show(key(row)));
      return;
    }
    List<@Nullable String> source = candidates.remove(0);
    if (!source.equals(row)) {
      differing++;
      for (int i = 0; i < row.size(); i++) {
        if (!Objects.equals(source.get(i), row.get(i))) {
          note(
              "differing %s: %s is %s, not %s"
                  .formatted(
                      show(key(row)),
                      columns.get(i).name(),
                      show(row.get(i)),
                      show(source.get(i))));
        }
      }
    }
  }

  Comparison finish(String table, List<String> wrongColumns) {
    unmatched.keySet().stream().limit(MAX_EXAMPLES).forEach(key -> note("missing " + show(key)));
    return new Comparison(table, rows, unmatched.size(), stray, differing, wrongColumns, examples);
  }

  private List<@Nullable String> key(List<@Nullable String> row) {
    return IntStream.range(0, row.size())
        .filter(i -> keyless || columns.get(i).key())
        .mapToObj(row::get)
        .toList();
  }

  private void note(String example) {
    if (examples.size() < MAX_EXAMPLES) {
      examples.add(example);
    }
  }

  private static String show(List<@Nullable String> key) {
    return "(" + String.join(", ", key.stream().map(value -> show(value)).toList()) + ")";
  }

  private static String show(@Nullable String value) {
    return value == null
        ? "NULL"
        : "'" + Ascii.truncate(new String(value.getBytes(ISO_8859_1), UTF_8), 80, "...") + "'";
  }
}
