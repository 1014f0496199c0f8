package dev.baton.node.clickhouse;

import java.util.OptionalLong;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The setting that says how many inserts back a table still knows a repeated one. */
public enum Deduplication {
  PLAIN("non_replicated_deduplication_window"),
  REPLICATED("replicated_deduplication_window");

  private final String setting;

  Deduplication(String setting) {
    this.setting = setting;
  }

  /** The one that counts for an engine, given by its name or its whole clause. */
  public static Deduplication of(String engine) {
    return engine.startsWith("Replicated") || engine.startsWith("Shared") ? REPLICATED : PLAIN;
  }

  public String setting() {
    return setting;
  }

  /** What a table's definition sets it to; empty if it leaves that to the server. */
  public OptionalLong windowIn(String definition) {
    Matcher own = Pattern.compile("\\b" + setting + " = '?(\\d{1,18})").matcher(definition);
    return own.find() ? OptionalLong.of(Long.parseLong(own.group(1))) : OptionalLong.empty();
  }

  public boolean isOffIn(String definition) {
    return windowIn(definition).equals(OptionalLong.of(0));
  }
}
