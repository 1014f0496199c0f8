package dev.baton.node.pipeline.schema;

import dev.baton.coordinator.problem.Code;
import dev.baton.coordinator.table.TableId;
import dev.baton.node.catalog.TableState;
import dev.baton.node.config.InheritedExclusion;
import dev.baton.node.config.Keep;
import dev.baton.node.pipeline.catalog.CatalogEdit;
import dev.baton.node.pipeline.catalog.TableRegistrar;
import dev.baton.node.schema.Altered;
import dev.baton.node.schema.TableChange;
import dev.baton.node.schema.TableDefinition;
import dev.baton.node.source.SchemaSnapshot;
import dev.baton.node.source.SourceLookup;
import dev.baton.node.source.TransactionId;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;

/**
 * Applies one DDL statement, or an {@link AlterRun}, to a {@link CatalogEdit}. What its text
 * doesn't tell is looked up in MySQL.
 */
final class SchemaChange {
  /** A table that halted for one of these may be fit again once it is altered. */
  private static final Set<Code> CURABLE =
      Set.of(Code.TABLE_UNSUPPORTED, Code.VALUE_UNSUPPORTED, Code.SCHEMA_CHANGED);

  private final CatalogEdit edit;
  private final TransactionId transaction;
  private final NameResolver names;
  private final SourceLookup lookup;
  private final TableRegistrar registrar;
  private final TableRenames renames;
  private final ExclusionFollower exclusions;

  private final Set<TableId> unknown = new TreeSet<>();
  private final Set<TableId> interpreted = new TreeSet<>();
  private final Set<String> reasons = new TreeSet<>();

  SchemaChange(
      CatalogEdit edit, TransactionId transaction, NameResolver names, SourceLookup lookup) {
    this.edit = edit;
    this.transaction = transaction;
    this.names = names;
    this.lookup = lookup;
    this.registrar = new TableRegistrar(edit, lookup::executed);
    this.renames = new TableRenames(edit, registrar, this);
    this.exclusions = new ExclusionFollower(edit, lookup, this::definition);
  }

  /** Each table is planned once, since its second plan would not see the first. */
  void apply(List<TableChange> changes) {
    List<InheritedExclusion> inherited = edit.capture().inherited();
    List<TableChange.Alter> alters = new ArrayList<>();

    Map<TableId, String> rewritten = new TreeMap<>();
    Set<TableId> exchanged = new TreeSet<>();
    for (TableChange change : changes) {
      if (change instanceof TableChange.Create create) {
        TableId table = names.resolve(create.table());
        exclusions.created(table, create);
        create(table, create.ifNotExists(), () -> create.define(lookup.charset(table.database())));
      } else if (change instanceof TableChange.CreateLike like) {
        if (!like.ifNotExists()
            || edit.entry(names.resolve(like.table())) == null
            || isPassedOver(names.resolve(like.table()))) {
          exclusions.createdLike(names.resolve(like.table()), names.resolve(like.model()));
        }
        create(
            names.resolve(like.table()),
            like.ifNotExists(),
            () -> definition(names.resolve(like.model())));
      } else if (change instanceof TableChange.Alter alter) {
        alters.add(alter);
        exclusions.altered(names.resolve(alter.table()), alter.clauses());
      } else if (change instanceof TableChange.Rename rename) {
        renames.add(names.resolve(rename.from()), names.resolve(rename.to()));
      } else if (change instanceof TableChange.Drop drop) {
        drop(names.resolve(drop.table()));
        exclusions.dropped(names.resolve(drop.table())::equals);
      } else if (change instanceof TableChange.DropDatabase drop) {
        names.in(drop.database()).forEach(this::drop);
        exclusions.dropped(table -> table.database().equals(drop.database()));
      } else if (change instanceof TableChange.Truncate truncate) {
        TableId table = names.resolve(truncate.table());
        if (!isPassedOver(table) && edit.entry(table) instanceof TableState.Live live) {
          registrar.truncate(live);
        } else {
          registrar.keepRows(table, Keep.TRUNCATES);
        }
      } else if (change instanceof TableChange.Rewritten rows) {
        rewritten.put(names.resolve(rows.table()), rows.why());
      } else if (change instanceof TableChange.MovesRows moves) {
        exclusions.movedRows(names.resolve(moves.partitioned()), names.resolve(moves.other()));
        exchanged.addAll(List.of(names.resolve(moves.partitioned()), names.resolve(moves.other())));
      }
    }
    Map<TableId, Optional<Altered>> altered = new HashMap<>();
    for (TableChange.Alter alter : alters) {
      TableId table = names.resolve(alter.table());
      Optional<Altered> earlier =
          altered.computeIfAbsent(table, it -> definition(it).map(Altered::unchanged));
      altered.put(table, earlier.flatMap(it -> alter.after(it, lookup.charset(table.database()))));
    }
    altered.forEach(
        (table, result) -> {
          if (!renames.moves(table)) {
            alter(table, result);
          }
        });
    Function<TableId, Optional<Altered>> results =
        table -> altered.getOrDefault(table, definition(table).map(Altered::unchanged));
    exclusions.renamedTables(
        renames.origins(), table -> results.apply(table).map(Altered::definition));
    renames.apply(results);
    rewritten.forEach((table, why) -> rewritten(renames.nameAfter(table), why));
    // MySQL filters DDL by the session's database, so a table may arrive whose rows never will.
    if (!interpreted.isEmpty()) {
      Predicate<String> logged = lookup.logged();
      interpreted.stream()
          .filter(it -> !logged.test(it.database()))
          .forEach(registrar::haltUnlogged);
    }
    // These have been planned with what they now turn out to exclude.
    edit.capture().inherited().stream()
        .filter(it -> !it.gone() && !inherited.contains(it))
        .map(InheritedExclusion::table)
        .filter(table -> isPassedOver(table) || exchanged.contains(table))
        .distinct()
        .toList()
        .forEach(this::planAgain);
    if (!unknown.isEmpty()) {
      SchemaSnapshot schemaSnapshot = lookup.schemaSnapshot(unknown);
      unknown.forEach(
          table -> registrar.admit(table, schemaSnapshot, TableRegistrar.SourceRows.UNKNOWN));
      reasons.add("the definition of %s was read from information_schema".formatted(unknown));
    }
  }

  /** The tables whose definitions now rest on the statement's text. */
  Set<TableId> interpreted() {
    return interpreted;
  }

  String cause() {
    return "the schema change "
        + transaction
        + (reasons.isEmpty() ? "" : " (" + String.join("; ", reasons) + ")");
  }

  /** Whether the table was looked up after this statement, so that its entry shows the result. */
  boolean isPassedOver(TableId table) {
    TableState entry = edit.entry(table);
    return entry != null && transaction.isIncludedIn(entry.since());
  }

  /** Has a table's definition read from MySQL, and the table copied. */
  void lookUp(TableId table) {
    if (edit.capture().captures(table)) {
      unknown.add(table);
    } else {
      edit.remove(table);
    }
  }

  /**
   * Takes on a table with a known definition, or keeps track of it if it may replace a captured
   * one.
   */
  void take(TableDefinition definition, TableRegistrar.SourceRows rows) {
    TableId table = definition.id();
    if (edit.capture().captures(table)) {
      registrar.replace(definition, "", rows);
      interpreted.add(table);
    } else if (TableRenames.replacedBy(table).stream()
        .anyMatch(it -> edit.entry(it) instanceof TableState.Live)) {
      edit.put(new TableState.Shadow(definition, ""));
    }
  }

  void follow(TableState.Live before, Altered altered) {
    registrar.alter(before, altered);
    interpreted.add(altered.definition().id());
  }

  private void create(
      TableId table, boolean ifNotExists, Supplier<Optional<TableDefinition>> text) {
    TableState entry = edit.entry(table);
    boolean known = entry != null && !(entry instanceof TableState.Absent);
    // If the name is known, its table is replaced, or was dropped without a word in the binlog.
    if (known && !ifNotExists) {
      registrar.keepRows(table, Keep.DROPS);
    }
    if (isPassedOver(table)
        || (known && ifNotExists)
        || (!edit.capture().captures(table) && TableRenames.replacedBy(table).isEmpty())) {
      return;
    }

    text.get()
        .ifPresentOrElse(
            definition ->
                take(
                    definition.named(table),
                    known ? TableRegistrar.SourceRows.UNKNOWN : TableRegistrar.SourceRows.NONE),
            () -> lookUp(table));
  }

  private void alter(TableId table, Optional<Altered> result) {
    TableState entry = edit.entry(table);
    if (isPassedOver(table)
        || (entry instanceof TableState.Halted halted
            && !CURABLE.contains(halted.problem().code()))) {
      return;
    }
    Altered altered = result.orElse(null);
    if (altered == null) {
      lookUp(table);
    } else if (!(entry instanceof TableState.Live live)) {
      edit.put(new TableState.Shadow(altered.definition(), ""));
    } else if (altered.definition().sameShape(live.definition())
        && altered.origins().equals(Altered.unchanged(live.definition()).origins())
        && altered.definition().traits().comments().equals(live.definition().traits().comments())
        // A collation may have changed.
        && live.layout().mapping().collations().isEmpty()) {
      edit.put(live.with(altered.definition()));
      interpreted.add(table);
    } else {
      follow(live, altered);
    }
  }

  private void planAgain(TableId table) {
    if (edit.capture().captures(table)
        && !isPassedOver(table)
        && !unknown.contains(table)
        && edit.entry(table) instanceof TableState.Live live) {
      registrar.renew(live, live.since(), TableRegistrar.SourceRows.UNKNOWN, false);
    } else {
      lookUp(table);
    }
  }

  private void drop(TableId table) {
    if (isPassedOver(table)) {
      registrar.keepRows(table, Keep.DROPS);
    } else {
      registrar.drop(table);
    }
  }

  private void rewritten(TableId table, String why) {
    if (!interpreted.contains(table)) {
      registrar.keepRows(table, Keep.PARTITIONS);
    }
    if (!isPassedOver(table) && edit.entry(table) instanceof TableState.Live) {
      edit.requestSnapshot(table, lookup.executed());
      reasons.add(why);
    }
  }

  /** A table's definition just before the statement. */
  private Optional<TableDefinition> definition(TableId table) {
    TableState entry = isPassedOver(table) ? null : edit.entry(table);
    if (entry instanceof TableState.Live live) {
      return Optional.of(live.definition());
    }
    return entry instanceof TableState.Shadow shadow
        ? Optional.of(shadow.definition())
        : Optional.empty();
  }
}
