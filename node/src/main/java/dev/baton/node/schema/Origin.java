package dev.baton.node.schema;

import org.jspecify.annotations.Nullable;

/** What a column holds, after an ALTER, in the rows that were there before it. */
public sealed interface Origin {
  /**
   * The values of the column that had this name.
   *
   * @param sameValues whether each row surely shows in ClickHouse what it showed before, under any
   *     {@code sql_mode}
   */
  record Kept(String name, boolean sameValues) implements Origin {}

  /**
   * One value in all rows.
   *
   * @param text null for NULL; else what ClickHouse casts to exactly the value that a copy writes
   * @param hex whether the text is a string's bytes, in hexadecimal
   */
  record Filled(@Nullable String text, boolean hex) implements Origin {}

  /** Values that only MySQL knows. */
  record Computed() implements Origin {}
}
