package dev.baton.node.clickhouse.ddl;

import com.google.common.base.Suppliers;
import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import dev.baton.node.clickhouse.Sql;
import dev.baton.node.codec.Encoding;
import dev.baton.node.codec.TypeMapping;
import dev.baton.node.schema.Column;
import dev.baton.node.schema.Origin;
import dev.baton.node.targets.EncodedColumn;
import dev.baton.node.targets.Layout;
import dev.baton.node.targets.Mapping;
import dev.baton.node.targets.Tenant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What becomes of each column of an existing target when its source changes. A column that is not
 * from the source stays, and so does a dropped one that something else still reads.
 */
final class ColumnDiff {
  /**
   * One column of the source.
   *
   * @param from the target's column that holds its values, if any does
   * @param literal else the value of the old rows, if it is known and not the type's default
   * @param safe whether every value of {@code from} fits {@code type}
   */
  record ColumnMapping(
      String name, String type, @Nullable String from, @Nullable String literal, boolean safe) {}

  final ExistingTarget target;
  final CreateStatement createStatement;
  final TargetSpec spec;
  final List<ColumnMapping> mappings = new ArrayList<>();

  /** Old name to new, of every column that changes its name. */
  final Map<String, String> renames = new LinkedHashMap<>();

  final Set<String> dropped = new LinkedHashSet<>();

  /** No longer from the source, whether dropped or not. */
  final Set<String> orphans = new LinkedHashSet<>();

  /**
   * An old name that a view reads, to the column mapping that a computed column of that name
   * repeats.
   */
  final Map<String, ColumnMapping> echoes = new LinkedHashMap<>();

  /** By the new names, the columns that keep an encoding. */
  final Map<String, EncodedColumn> encoded = new TreeMap<>();

  /**
   * By the new names, the SQL for the old values of the columns that a rule gives another type, as
   * they were sent.
   */
  final Map<String, String> converted = new TreeMap<>();

  final RuleColumns ruleColumns;
  final ColumnEncodings encodings;
  final List<String> own;
  final ColumnLineage lineage;
  private final Map<String, String> types;
  private final Set<String> shared;
  private final String views;
  private final Supplier<Boolean> holdsStrays;
  private final Set<String> renamedAway;
  private final Set<String> unfilled = new TreeSet<>();

  /**
   * @param engineColumns the target's version and flag
   * @param views the text of the materialized views on the target
   * @param types as {@link RuledTypes#changes} gives them
   */
  ColumnDiff(
      ExistingTarget target,
      List<String> engineColumns,
      ColumnEncodings encodings,
      TargetSpec spec,
      ColumnLineage given,
      String views,
      Map<String, String> types) {
    this(target, engineColumns, encodings, spec, given, views, types, () -> false);
  }

  /** {@code holdsStrays} is asked only if values would be lost, as in {@link #holdsStrays}. */
  ColumnDiff(
      ExistingTarget target,
      List<String> engineColumns,
      ColumnEncodings encodings,
      TargetSpec spec,
      ColumnLineage given,
      String views,
      Map<String, String> types,
      Supplier<Boolean> holdsStrays) {
    this.holdsStrays = Suppliers.memoize(holdsStrays::get);
    this.renamedAway = given.renamed();
    this.encodings = encodings;
    this.target = target;
    this.createStatement = CreateStatement.of(target.statement());
    this.spec = spec;
    this.lineage = given.towards(spec);
    this.views = views;
    this.types = types;
    this.shared = Sets.difference(spec.sentByOthers(), lineage.inClear());
    this.ruleColumns = new RuleColumns(target, spec, lineage);
    this.own = Stream.concat(engineColumns.stream(), ruleColumns.names().stream()).toList();
    ruleColumns.needless().filter(name -> !isReadByViews(Set.of(name))).ifPresent(dropped::add);
    Set<String> kept = new HashSet<>();
    spec.names().forEach(name -> keptFrom(name).ifPresent(kept::add));
    lineage.before().stream()
        .map(Column::name)
        .filter(
            name ->
                !kept.contains(name) && target.fields().containsKey(name) && !shared.contains(name))
        .forEach(orphans::add);
    orphans.addAll(lineage.inClear());
    spec.columns().forEach(column -> mappings.add(mapping(column, kept)));
    for (ColumnMapping mapping : mappings) {
      if (mapping.from() != null && !mapping.from().equals(mapping.name())) {
        renames.put(mapping.from(), mapping.name());
        if (!spec.names().contains(mapping.from())
            && Expressions.mentions(views, Set.of(mapping.from()))) {
          echoes.put(mapping.from(), mapping);
        }
      }
    }
    target.fields().keySet().stream()
        .filter(name -> mappings.stream().noneMatch(mapping -> name.equals(mapping.from())))
        .forEach(this::placeOther);
    spec.requireSharedKeys(Sets.difference(Set.copyOf(target.identity()), Set.copyOf(own)));
  }

  /** Whether a merged target has rows of tables that are halted, or no longer replicated. */
  boolean holdsStrays() {
    return holdsStrays.get();
  }

  /** What its rows are sent by from now on. */
  Mapping mapping() {
    Optional<Tenant> before = Optional.ofNullable(lineage.mapping().tenant());
    Set<String> stale = new HashSet<>(before.map(Tenant::stale).orElse(List.of()));
    lineage.before().forEach(column -> stale.add(column.name()));
    stale.removeIf(
        name ->
            spec.names().contains(name)
                || own.contains(name)
                || dropped.contains(name)
                || renames.containsKey(name)
                || !target.stores(name));
    return spec.mapping()
        .withTimeColumn(ruleColumns.time().map(this::nameAfter).orElse(""))
        .with(
            spec.tenant()
                .map(it -> before.orElse(it).in(ruleColumns.source().orElseThrow(), stale))
                .orElse(null));
  }

  /** What a table that Baton makes is sorted by, unless a rule puts more in front. */
  List<String> standardOrder() {
    return Stream.concat(ruleColumns.source().stream(), spec.order(nameAfter(own.get(0))).stream())
        .toList();
  }

  /** The target's comments, under the new names. */
  Map<String, String> comments() {
    Map<String, String> comments = new HashMap<>();
    Maps.filterKeys(target.comments(), name -> !dropped.contains(name))
        .forEach((name, text) -> comments.put(nameAfter(name), text));
    return comments;
  }

  /** The columns in which some old rows will not show what MySQL shows. */
  Set<String> unfilled() {
    return unfilled;
  }

  /** The columns that were written by one encoding, and are now to be written by another. */
  List<String> recoded(Layout before, Layout after) {
    return mappings.stream()
        .filter(
            mapping ->
                mapping.from() != null
                    && !before.encoding(mapping.from()).equals(after.encoding(mapping.name()))
                    && !after.encoding(mapping.name()).equals(Encoding.CHECKED))
        .map(ColumnMapping::name)
        .toList();
  }

  String nameAfter(String column) {
    return renames.getOrDefault(column, column);
  }

  List<ColumnMapping> retyped() {
    return mappings.stream()
        .filter(mapping -> mapping.from() != null && !mapping.type().equals(typeOf(mapping.from())))
        .toList();
  }

  /** The names that stay, and under which the old rows will show other values. */
  Set<String> rewritten() {
    return mappings.stream()
        .filter(
            mapping ->
                target.stores(mapping.name())
                    && !(mapping.safe() && mapping.name().equals(mapping.from())))
        .map(ColumnMapping::name)
        .collect(Collectors.toCollection(TreeSet::new));
  }

  String typeOf(String column) {
    return Objects.requireNonNull(target.fields().get(column)).type();
  }

  /** Whether the source's columns stood in the source's order, and so should go on doing so. */
  boolean followsOrder() {
    List<String> before = lineage.before().stream().map(Column::name).toList();
    return !before.isEmpty()
        && target.fields().keySet().stream().filter(before::contains).toList().equals(before);
  }

  /** The columns that no key, TTL or index may rest on any longer, under their old names. */
  Set<String> unsteady() {
    Set<String> names = new HashSet<>(orphans);
    names.addAll(dropped);
    if (spec.kind() == TargetSpec.Kind.ROWS) {
      target.identity().stream()
          .filter(name -> !ruleColumns.names().contains(name))
          .filter(name -> mappings.stream().noneMatch(mapping -> name.equals(mapping.from())))
          .forEach(names::add);
    }
    return names;
  }

  /**
   * The sorting key's parts from now on. One that a user chose is changed as little as possible.
   */
  List<String> order() {
    List<String> parts = Expressions.keyParts(createStatement.clause(CreateStatement.ORDER));
    if (!ruleColumns.values().isEmpty()) {
      List<String> standard = standardOrder();
      return CreateStatement.endingWith(
          steady(parts).stream()
              .filter(part -> !standard.contains(Expressions.unquote(part)))
              .toList(),
          standard);
    }
    if (spec.kind() == TargetSpec.Kind.ROWS
        && parts.stream().map(Expressions::unquote).toList().equals(lineage.keyBefore())) {
      return spec.key().stream().map(Sql::name).toList();
    }
    return CreateStatement.endingWith(steady(parts), spec.key());
  }

  private List<String> steady(List<String> parts) {
    Set<String> unsteady = unsteady();
    return parts.stream()
        .filter(part -> !Expressions.mentions(part, unsteady))
        .map(part -> Expressions.renamed(part, renames))
        .toList();
  }

  /** Whether these parts of a key, once renamed, are how the new sorting key begins. */
  boolean leadsOrder(List<String> parts) {
    List<String> order = order().stream().map(Expressions::unquote).toList();
    return order.size() >= parts.size()
        && parts.stream()
            .map(part -> Expressions.unquote(Expressions.renamed(part, renames)))
            .toList()
            .equals(order.subList(0, parts.size()));
  }

  boolean isReadByViews(Collection<String> columns) {
    return Expressions.mentions(views, columns);
  }

  private Optional<String> keptFrom(String name) {
    return lineage.origin(name) instanceof Origin.Kept kept
            && target.stores(kept.name())
            && !own.contains(kept.name())
            && !lineage.inClear().contains(kept.name())
            && (lineage.before().isEmpty() || lineage.was(kept.name()).isPresent())
        ? Optional.of(kept.name())
        : Optional.empty();
  }

  private ColumnMapping mapping(Column column, Set<String> kept) {
    String name = column.name();
    Origin origin = lineage.origin(name);
    String from = keptFrom(name).orElse(null);
    if (from != null) {
      if (origin instanceof Origin.Kept same && !same.sameValues()) {
        unfilled.add(name);
      }
      return carried(column, from);
    }
    String standard = TypeMapping.clickHouseType(column);
    String literal = null;
    if (origin instanceof Origin.Filled filled && filled.text() != null) {
      String text = Sql.text(filled.text());
      literal =
          "CAST(%s, %s)".formatted(filled.hex() ? "unhex(" + text + ")" : text, Sql.text(standard));
    }
    if (shared.contains(name) && target.stores(name)) {
      if (!(origin instanceof Origin.Filled && showsDefault(name, standard, literal))) {
        unfilled.add(name);
      }
      return carried(column, name);
    }
    // A user may have added the column beforehand, with whatever values. In an archive it may be
    // one that was dropped, and a snapshot would overwrite it.
    if (target.stores(name)
        && (!spec.keepsColumns() || origin instanceof Origin.Kept)
        && !kept.contains(name)
        && !orphans.contains(name)
        && !own.contains(name)) {
      unfilled.add(name);
      return carried(column, name);
    }
    String type = types.getOrDefault(name, standard);
    ColumnEncodings.NONE.kept(spec, column, name, type).ifPresent(it -> encoded.put(name, it));
    if (!(origin instanceof Origin.Filled) || !type.equals(standard)) {
      unfilled.add(name);
    }
    return new ColumnMapping(name, type, null, type.equals(standard) ? literal : null, true);
  }

  /** Whether this table's rows hold that default, in a column that only other tables have sent. */
  private boolean showsDefault(String name, String type, @Nullable String literal) {
    Tenant tenant = lineage.mapping().tenant();
    return tenant != null
        && !tenant.stale().contains(name)
        && lineage.was(name).isEmpty()
        && typeOf(name).equals(type)
        && Expressions.same(
            Objects.requireNonNull(target.fields().get(name)).defaultExpression(),
            Objects.toString(literal, ""));
  }

  private ColumnMapping converted(Column column, String from, String type) {
    String now = typeOf(from);
    Encoding was =
        Optional.ofNullable(encodings.byColumn().get(from))
            .filter(it -> it.fits(column, now))
            .orElse(Encoding.CHECKED.fits(column, now) ? Encoding.CHECKED : Encoding.PLAIN);
    ColumnEncodings.NONE
        .kept(spec, column, from, type)
        .ifPresent(it -> encoded.put(column.name(), it));
    converted.put(column.name(), was.read(Sql.name(from), column, now));
    // The way back need not give MySQL's very text.
    if (!was.equals(Encoding.PLAIN)) {
      unfilled.add(column.name());
    }
    return new ColumnMapping(column.name(), type, from, null, true);
  }

  private ColumnMapping carried(Column column, String from) {
    String now = typeOf(from);
    String ruled = types.getOrDefault(column.name(), now);
    if (!ruled.equals(now)) {
      return converted(column, from, ruled);
    }
    String same = column.nullable() ? WiderType.nullable(now) : now;
    EncodedColumn kept = encodings.kept(spec, column, from, same).orElse(null);
    if (kept != null) {
      encoded.put(column.name(), kept);
      return new ColumnMapping(column.name(), same, from, null, true);
    }
    String standard = TypeMapping.clickHouseType(column);
    Column was = lineage.was(from).orElse(null);
    boolean tuned = was == null || !now.equals(TypeMapping.clickHouseType(was));
    if (now.equals(standard)
        || (was != null && !tuned && !shared.contains(from) && TypeMapping.holds(standard, was))) {
      return new ColumnMapping(column.name(), standard, from, null, true);
    }
    // Rows that outlive the source's may need the old type's room.
    String roomy =
        tuned || spec.keepsRows() || shared.contains(from) || holdsStrays()
            ? WiderType.forBoth(now, column).orElse(null)
            : null;
    if (roomy != null) {
      return new ColumnMapping(column.name(), roomy, from, null, true);
    }
    if (shared.contains(from)) {
      throw spec.needsOtherType(from, standard, now);
    }
    unfilled.add(column.name());
    return new ColumnMapping(column.name(), standard, from, null, false);
  }

  private void placeOther(String name) {
    boolean inTheWay = spec.names().contains(name);
    if (orphans.contains(name)
        && (lineage.inClear().contains(name) || (lineage.drops() && !outlivesSource(name)))) {
      boolean read =
          isReadByViews(Set.of(name))
              || target.fields().values().stream()
                  .anyMatch(other -> Expressions.mentions(other.defaultExpression(), Set.of(name)));
      if (inTheWay || !read) {
        dropped.add(name);
      }
    } else if (inTheWay && !target.stores(name)) {
      dropped.add(name);
    } else if (inTheWay) {
      String free = spec.free(name);
      while (target.fields().containsKey(free) || renames.containsValue(free)) {
        free = spec.free("_" + free);
      }
      renames.put(name, free);
    }
  }

  /**
   * A merged target renames no column, and a snapshot fills the new one only in the rows that MySQL
   * has.
   */
  private boolean outlivesSource(String orphan) {
    return spec.keepsColumns()
        || (spec.keepsRows() && !spec.others().isEmpty() && renamedAway.contains(orphan))
        || holdsStrays();
  }
}
