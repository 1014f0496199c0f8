package dev.baton.node.config;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import dev.baton.coordinator.problem.Code;
import dev.baton.coordinator.problem.Problem;
import dev.baton.coordinator.table.TableId;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;

/**
 * The capture settings, which decide what is written where. They are stored in the schema history,
 * and a change takes effect once every live node has it. Lists hold regular expressions that must
 * match a whole name, in any letter case.
 *
 * @param snapshotExisting false for {@code snapshot.mode: no_data}
 * @param snapshotInclude {@code snapshot.include.collection.list}
 * @param changelogs {@code table.changelog.list}
 * @param keepsHistory whether the file is that of Altinity's connector, which leaves dropped
 *     partitions in ClickHouse
 * @param saltDigest of {@code hash.salt}, if a rule hashes. The salt itself is never stored
 * @param inherited {@code excludedNames} and {@code shards} are no settings, but what the stream
 *     has learnt
 */
public record CaptureConfig(
    @JsonProperty("databaseInclude") List<String> databaseInclude,
    @JsonProperty("databaseExclude") List<String> databaseExclude,
    @JsonProperty("tableInclude") List<String> tableInclude,
    @JsonProperty("tableExclude") List<String> tableExclude,
    @JsonProperty("columnExclude") List<String> columnExclude,
    @JsonProperty("databaseOverrides") Map<String, String> databaseOverrides,
    @JsonProperty("ignoreDelete") boolean ignoreDelete,
    @JsonProperty("keepDropped") boolean keepDropped,
    @JsonProperty("copyExisting") boolean snapshotExisting,
    @JsonProperty("copyInclude") List<String> snapshotInclude,
    @JsonProperty("changelogs") List<String> changelogs,
    @JsonProperty("keepsHistory") @JsonInclude(JsonInclude.Include.NON_DEFAULT)
        boolean keepsHistory,
    @JsonProperty("columnInclude")
        @JsonInclude(JsonInclude.Include.NON_EMPTY)
        @JsonSetter(nulls = Nulls.AS_EMPTY)
        List<String> columnInclude,
    @JsonProperty("rules")
        @JsonInclude(JsonInclude.Include.NON_EMPTY)
        @JsonSetter(nulls = Nulls.AS_EMPTY)
        List<TableRule> rules,
    @JsonProperty("saltDigest")
        @JsonInclude(JsonInclude.Include.NON_EMPTY)
        @JsonSetter(nulls = Nulls.AS_EMPTY)
        String saltDigest,
    @JsonProperty("inherited")
        @JsonInclude(JsonInclude.Include.NON_EMPTY)
        @JsonSetter(nulls = Nulls.AS_EMPTY)
        List<InheritedExclusion> inherited,
    @JsonProperty("excludedNames")
        @JsonInclude(JsonInclude.Include.NON_EMPTY)
        @JsonSetter(nulls = Nulls.AS_EMPTY)
        List<ExcludedNames> excludedNames,
    @JsonProperty("shards")
        @JsonInclude(value = JsonInclude.Include.CUSTOM, valueFilter = Shards.None.class)
        Shards shards) {
  public CaptureConfig {
    shards = Objects.requireNonNullElse(shards, Shards.NONE);
  }

  public static final Problem NO_TABLES =
      Problem.of(
          Code.NO_TABLES,
          "no table of the source is captured",
          "Check database.include.list and table.include.list, and that Baton's user has SELECT on the tables.");
  public static final Set<String> SYSTEM_DATABASES =
      Set.of("mysql", "sys", "information_schema", "performance_schema");

  public boolean captures(TableId table) {
    return !SYSTEM_DATABASES.contains(table.database())
        && includes(databaseInclude, table.database())
        && includes(tableInclude, table.toString())
        && exclusions().ofTable(table).isEmpty();
  }

  public boolean capturesColumn(TableId table, String column) {
    // A working table goes by the table that it is for, since a wide pattern may match its own
    // name.
    List<TableId> names = Exclusions.namesOf(table);
    return includes(columnInclude, names.get(names.size() - 1) + "." + column)
        && !exclusions().keepsOut(table, column);
  }

  public Exclusions exclusions() {
    return new Exclusions(this);
  }

  /** The same settings, with what others have learnt in the place of their own. */
  public CaptureConfig learningFrom(CaptureConfig other) {
    return learning(other.inherited, other.excludedNames, other.shards);
  }

  /** The same settings, which also keep out what another source has learnt to. */
  public CaptureConfig alsoLearningFrom(CaptureConfig other) {
    return learning(
        Stream.concat(inherited.stream(), other.inherited.stream()).distinct().toList(),
        Stream.concat(excludedNames.stream(), other.excludedNames.stream()).distinct().toList());
  }

  public CaptureConfig on(Shards next) {
    return learning(inherited, excludedNames, next);
  }

  CaptureConfig inheriting(List<InheritedExclusion> all) {
    return learning(all, excludedNames);
  }

  CaptureConfig learning(List<InheritedExclusion> all, List<ExcludedNames> names) {
    return learning(all, names, shards);
  }

  private CaptureConfig learning(
      List<InheritedExclusion> all, List<ExcludedNames> names, Shards on) {
    return new CaptureConfig(
        databaseInclude,
        databaseExclude,
        tableInclude,
        tableExclude,
        columnExclude,
        databaseOverrides,
        ignoreDelete,
        keepDropped,
        snapshotExisting,
        snapshotInclude,
        changelogs,
        keepsHistory,
        columnInclude,
        rules,
        saltDigest,
        List.copyOf(all),
        List.copyOf(names),
        on);
  }

  /** Whether the rows that a table has when it is first captured are copied. */
  public boolean snapshots(TableId table) {
    return snapshotExisting && includes(snapshotInclude, table.toString());
  }

  /** Whether a table gets a changelog though it has a key. */
  public boolean logsChanges(TableId table) {
    return NamePatterns.anyMatches(changelogs, table.toString()) || rulesOf(table).history();
  }

  /** The table that takes its rows. On shards that is the local one. */
  public TableId target(TableId table) {
    return shards.local(
        rulesOf(table)
            .target()
            .orElseGet(
                () ->
                    new TableId(
                        databaseOverrides.getOrDefault(table.database(), table.database()),
                        table.table())));
  }

  public TableRules rulesOf(TableId table) {
    return TableRules.of(table, rules);
  }

  /** Whether a table's rules have the same effect under other settings. */
  public boolean hasRulesOf(CaptureConfig other, TableId table) {
    return rulesOf(table).sameAs(other.rulesOf(table))
        && (saltDigest.equals(other.saltDigest) || hashed(table).isEmpty());
  }

  /** Whether any column is hashed. */
  boolean hashes() {
    return !saltDigest.isEmpty();
  }

  /** In lower case. */
  List<String> hashed(TableId table) {
    return hashes()
        ? TableRules.of(table, rules.stream().filter(TableRule::hashes).toList()).hashed()
        : List.of();
  }

  public boolean keeps(TableId table, Keep what) {
    return (what == Keep.DELETES ? ignoreDelete : keepDropped) || rulesOf(table).keeps(what);
  }

  /** Whether a table's target keeps rows that the source has lost. */
  public boolean archives(TableId table) {
    return Stream.of(Keep.values()).anyMatch(what -> keeps(table, what));
  }

  private static boolean includes(List<String> patterns, String name) {
    return patterns.isEmpty() || NamePatterns.anyMatches(patterns, name);
  }
}
