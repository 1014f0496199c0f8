package dev.baton.node.clickhouse.ddl;

import com.google.common.collect.Sets;
import dev.baton.node.clickhouse.Sql;
import dev.baton.node.targets.Mapping;
import dev.baton.node.targets.Tenant;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** The columns that rules give a target: that of a merged one's sources, and the commit time. */
public final class RuleColumns {
  public static final String SOURCE = "_source";
  public static final String TIME = "_committed_at";

  /** For the rows that don't come from the binlog. */
  private static final String NOW = "now64(6, 'UTC')";

  /** The definitions of those that the target lacks. */
  final Map<String, String> added = new LinkedHashMap<>();

  /** Whose the rows so far are. */
  private final String writer;

  private final Set<String> taken;
  private final Optional<String> source;
  private final Optional<String> time;
  private final Optional<String> needless;

  RuleColumns(ExistingTarget target, TargetSpec spec, ColumnLineage lineage) {
    this.writer = spec.prefix() + target.notes().source().orElse(spec.source().id());
    Set<String> ofSource = new HashSet<>(spec.source().columnNames());
    lineage.before().forEach(column -> ofSource.add(column.name()));
    ofSource.addAll(spec.sentByOthers());
    this.taken = Sets.union(ofSource, target.fields().keySet());
    Optional<String> hasTime =
        Optional.of(lineage.mapping().timeColumn())
            .filter(target::stores)
            .or(() -> target.columnLike(TIME, ofSource));
    boolean wantsTime = !spec.mapping().timeColumn().isEmpty();
    Optional<String> hasSource =
        Stream.concat(
                Stream.ofNullable(lineage.mapping().tenant()),
                spec.others().stream().flatMap(it -> it.tenant().stream()))
            .map(Tenant::column)
            .filter(target::stores)
            .findFirst()
            .or(() -> target.sourceColumn(ofSource));
    this.source = spec.tenant().map(it -> hasSource.orElseGet(() -> add(SOURCE, Tenant.TYPE)));
    this.time =
        wantsTime
            ? Optional.of(hasTime.orElseGet(() -> add(TIME, Mapping.TIME_TYPE + " DEFAULT " + NOW)))
            : Optional.empty();
    this.needless =
        hasTime.filter(
            it ->
                !wantsTime
                    && Objects.requireNonNull(target.fields().get(it))
                        .defaultExpression()
                        .equals(NOW));
    if (source.filter(spec.source().columnNames()::contains).isPresent()) {
      throw spec.cannotMerge(
          "it has a column %s, which names the tables there".formatted(source.get()));
    }
  }

  /** Those that the target is to have. */
  List<String> names() {
    return Stream.concat(source.stream(), time.stream()).toList();
  }

  Optional<String> source() {
    return source;
  }

  Optional<String> time() {
    return time;
  }

  /** The column of a rule that is gone. */
  Optional<String> needless() {
    return needless;
  }

  /** The SQL for what the old rows hold in the added ones that have no default. */
  Map<String, String> values() {
    return source
        .filter(added::containsKey)
        .map(name -> Map.of(name, Sql.text(writer)))
        .orElse(Map.of());
  }

  private String add(String name, String definition) {
    if (taken.contains(name)) {
      return add("_" + name, definition);
    }
    added.put(name, definition);
    return name;
  }
}
