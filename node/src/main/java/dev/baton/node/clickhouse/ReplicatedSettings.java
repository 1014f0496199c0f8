package dev.baton.node.clickhouse;

import java.util.List;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.LongBinaryOperator;
import java.util.stream.Stream;

/** The settings that a replicated table needs if Baton's inserts reach it. */
public enum ReplicatedSettings {
  /** Servers before 25.9 have 1,000. */
  WINDOW(Deduplication.REPLICATED.setting(), Deduplication.WINDOW, Math::max),

  /**
   * From 25.10 a token goes once it is an hour older than the newest, however few there are. A
   * block may be pending for longer, so only the window's size is left to decide.
   */
  WINDOW_SECONDS("replicated_deduplication_window_seconds", 10 * 365 * 86_400L, Math::max),

  /**
   * A part that only a dead replica has holds up its table until a fetch finds that replica gone.
   * By default the pause between fetches doubles up to a minute.
   */
  FETCH_PAUSE("max_postpone_time_for_failed_replicated_fetches_ms", 250, Math::min);

  public static final Set<ReplicatedSettings> ALL = Set.of(values());

  private final String setting;
  private final long needed;

  @SuppressWarnings("ImmutableEnumChecker") // A static method.
  private final LongBinaryOperator better;

  ReplicatedSettings(String setting, long needed, LongBinaryOperator better) {
    this.setting = setting;
    this.needed = needed;
    this.better = better;
  }

  static List<String> names() {
    return Stream.of(values()).map(it -> it.setting).toList();
  }

  /** The assignments that a table with this definition lacks on a server. */
  public static List<String> lacking(
      Set<ReplicatedSettings> wanted, Server server, String definition) {
    return wanted.stream()
        .sorted()
        .filter(
            it ->
                it.valueIn(server, definition).stream()
                    .anyMatch(value -> it.better.applyAsLong(value, it.needed) != value))
        .map(ReplicatedSettings::assignment)
        .toList();
  }

  /** What a table has on a server; empty if the server lacks the setting. */
  public OptionalLong valueIn(Server server, String definition) {
    String byDefault = server.capabilities().tableSettings().get(setting);
    return byDefault == null
        ? OptionalLong.empty()
        : OptionalLong.of(Sql.settingIn(definition, setting).orElse(Long.parseLong(byDefault)));
  }

  public String assignment() {
    return setting + " = " + needed;
  }

  /** Whether {@code name = value} sets one of them. */
  public static boolean isOne(String assignment) {
    return ALL.stream()
        .anyMatch(it -> assignment.startsWith(it.assignment().replaceFirst("=.*", "=")));
  }
}
