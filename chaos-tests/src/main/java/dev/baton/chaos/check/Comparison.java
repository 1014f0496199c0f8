package dev.baton.chaos.check;

import java.util.List;

/**
 * How a target table compares with its source.
 *
 * @param rows in the source
 * @param columns what is wrong with the target's columns; rows aren't compared if one is missing
 * @param examples the first few rows that are missing, stray or differing
 */
public record Comparison(
    String table,
    long rows,
    long missing,
    long stray,
    long differing,
    List<String> columns,
    List<String> examples) {

  public boolean isEqual() {
    return missing == 0 && stray == 0 && differing == 0 && columns.isEmpty();
  }

  @Override
  public String toString() {
    StringBuilder text =
        new StringBuilder(
            "%s: %d rows, %d missing, %d stray, %d differing"
                .formatted(table, rows, missing, stray, differing));
    columns.forEach(line -> text.append("\n  ").append(line));
    examples.forEach(line -> text.append("\n  ").append(line));
    return text.toString();
  }
}
