package dev.baton.node.clickhouse.ddl;

import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import dev.baton.coordinator.table.TableId;
import dev.baton.node.clickhouse.Server;
import dev.baton.node.clickhouse.ServerGroup;
import dev.baton.node.clickhouse.Sql;
import dev.baton.node.clickhouse.sink.MarkerSql;
import dev.baton.node.clickhouse.sink.TargetNote;
import dev.baton.node.clickhouse.sink.TargetTables;
import dev.baton.node.targets.Layout;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Finds the targets that somebody else has dropped, replaced, emptied, sorted anew or claimed. For
 * one thread at a time.
 */
public final class TargetDrift {
  /** What has become of a target. */
  public enum Finding {
    /** No replica has it with its marker, so it takes no rows. */
    GONE,
    /** It is another table than it was, or has lost its rows, or has other keys. */
    CHANGED,
    /** It names another cluster. */
    CLAIMED,
    /** It names no cluster. */
    UNCLAIMED
  }

  /**
   * A target as it was last seen.
   *
   * @param era what the caller gave with it
   * @param object the table's UUID, or what its replicas have in common
   * @param parts null if it has no rows
   * @param mutation its last one before the parts were read, if it is in a snapshot
   */
  private record Seen(
      Object era,
      String object,
      List<TableTtl.Rule> ttl,
      @Nullable TargetParts parts,
      String mutation) {

    /**
     * {@code laterMutation} and ClickHouse's {@code time} are from after the later parts were read.
     */
    boolean isLostIn(Seen later, String laterMutation, long time) {
      return !object.equals(later.object)
          || (parts != null
              && ttl.equals(later.ttl)
              && !mutation.equals(RUNNING)
              && mutation.equals(laterMutation)
              && parts.areLostIn(later.parts, !ttl.isEmpty(), time));
    }
  }

  private static final String RUNNING = "running";

  private static final String TABLES =
      """
      SELECT database, name, regexpExtract(create_table_query, %s, 0), regexpExtract(create_table_query, %s, 0), \
      sorting_key || ', ' || partition_key, if(position(engine_full, ' TTL ') > 0, create_table_query, ''), \
      if(match(engine_full, '^Replicated.*[{]uuid[}]') OR NOT startsWith(engine, 'Replicated'), toString(uuid), extract(engine_full, '\\'[^\\']*')), \
      toUInt32(now()) \
      FROM system.tables WHERE %s""";

  private static final String MUTATIONS =
      "SELECT database, table, if(min(is_done), max(mutation_id), '%s') FROM system.mutations"
          + " WHERE database IN (%s) GROUP BY database, table";

  private final String cluster;
  private final boolean shared;
  private final ServerGroup group;
  private Map<TableId, Seen> seen = Map.of();
  private @Nullable Server seenOn;

  public TargetDrift(DdlService ddlService) {
    this.cluster = ddlService.cluster();
    this.shared = ddlService.sharesTargets();
    this.group = ddlService.group();
  }

  /**
   * A target is compared with how it was last seen only if it comes with the very same era, which
   * says that Baton has removed none of its rows since, but by the mutation that ends a snapshot.
   *
   * @param copying the targets whose snapshots may end so
   */
  @SuppressWarnings("ReferenceEquality")
  public Map<Layout, Finding> look(Map<Layout, ?> eras, Set<TableId> copying) {
    Server server = group.active();
    Set<TableId> names = eras.keySet().stream().map(Layout::target).collect(Collectors.toSet());
    // Another source may delete its rows at any time.
    Set<TableId> mutable = shared ? names : copying;
    Map<TableId, String> mutationsBefore = mutations(server, mutable);
    Map<TableId, TargetParts> parts = TargetParts.read(server, names);
    Map<TableId, String> mutationsAfter = mutations(server, mutable);
    Map<TableId, List<String>> tables =
        byName(
            server,
            TABLES.formatted(
                Sql.text(MarkerSql.PATTERN),
                Sql.text(TargetNote.OWNER.pattern()),
                Sql.among(names)));
    Map<TableId, Seen> before = server.equals(seenOn) ? seen : Map.of();
    Map<TableId, Seen> after = new HashMap<>();
    Map<Layout, Finding> findings = new HashMap<>();
    eras.forEach(
        (layout, era) -> {
          TableId name = layout.target();
          List<String> table = tables.get(name);
          Optional<String> owner =
              table == null ? Optional.empty() : TargetNote.OWNER.in(table.get(3));
          if (owner.filter(it -> !it.equals(cluster)).isPresent()) {
            findings.put(layout, Finding.CLAIMED);
          } else if (table == null || !MarkerSql.in(table.get(2)).equals(layout.marker())) {
            if (TargetTables.isReplaced(group, layout)) {
              findings.put(layout, Finding.GONE);
            }
          } else {
            List<TableTtl.Rule> ttl =
                table.get(5).isEmpty()
                    ? List.of()
                    : new TableTtl(CreateStatement.of(table.get(5))).rules();
            Seen now =
                new Seen(
                    era,
                    table.get(6),
                    ttl,
                    parts.get(name),
                    mutationsBefore.getOrDefault(name, ""));
            Seen last = before.get(name);
            after.put(name, now);
            if ((last != null
                    && last.era() == era
                    && last.isLostIn(
                        now, mutationsAfter.getOrDefault(name, ""), Long.parseLong(table.get(7))))
                || hasOtherKeys(server, layout, table.get(4))) {
              findings.put(layout, Finding.CHANGED);
              // It is found again until it has been dealt with.
              after.put(name, Objects.requireNonNullElse(last, now));
            } else if (owner.isEmpty()) {
              findings.put(layout, Finding.UNCLAIMED);
            }
          }
        });
    seen = after;
    seenOn = server;
    return findings;
  }

  /** The last mutation of each of these tables that has had one, or {@link #RUNNING}. */
  private static Map<TableId, String> mutations(Server server, Set<TableId> tables) {
    if (tables.isEmpty()) {
      return Map.of();
    }
    String databases = Sql.texts(tables.stream().map(TableId::database).toList());
    return Maps.transformValues(
        Maps.filterKeys(byName(server, MUTATIONS.formatted(RUNNING, databases)), tables::contains),
        row -> row.get(2));
  }

  /** The keys' text spares most tables a query. A changelog has no identity to keep. */
  private static boolean hasOtherKeys(Server server, Layout layout, String keys) {
    Set<String> identity = Set.copyOf(layout.identity());
    Set<String> sent = Set.copyOf(layout.columns());
    return !identity.isEmpty()
        && !Sets.intersection(Set.copyOf(Expressions.names(keys)), sent).equals(identity)
        && ExistingTarget.read(server, layout.target())
            .filter(
                table -> !Sets.intersection(Set.copyOf(table.identity()), sent).equals(identity))
            .isPresent();
  }

  private static Map<TableId, List<String>> byName(Server server, String sql) {
    return Maps.uniqueIndex(server.select(sql), row -> new TableId(row.get(0), row.get(1)));
  }
}
