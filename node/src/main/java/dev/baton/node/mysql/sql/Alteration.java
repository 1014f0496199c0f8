package dev.baton.node.mysql.sql;

import com.google.common.collect.Sets;
import dev.baton.node.schema.Altered;
import dev.baton.node.schema.Column;
import dev.baton.node.schema.Index;
import dev.baton.node.schema.Origin;
import dev.baton.node.schema.TableDefinition;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Applies one statement's clauses to a table, in the steps that MySQL takes. */
final class Alteration {
  /** A column of the new table: an old one, a declared one, or an old one declared anew. */
  private record Slot(String name, Optional<Column> old, Optional<ColumnSpec> spec) {}

  private final TableDefinition before;
  private final Clauses clauses;
  private final String charset;
  private final String convertTo;
  private final List<Slot> slots = new ArrayList<>();

  Alteration(TableDefinition before, Clauses clauses, String databaseCharset) {
    this.before = before;
    this.clauses = clauses;
    UnaryOperator<String> resolved =
        name -> name.equals(Clauses.DEFAULT_CHARSET) ? databaseCharset : name;
    this.convertTo = resolved.apply(clauses.convertTo);
    this.charset =
        Stream.of(resolved.apply(clauses.charset), convertTo)
            .filter(name -> !name.isEmpty())
            .findFirst()
            .orElse(before.traits().charset());
  }

  Altered result() {
    arrange();
    List<Index> indexes =
        Indexes.after(
            before.traits().indexes(),
            clauses,
            this::successor,
            name -> slots.get(place(name)).name());
    List<String> primary = Indexes.primary(indexes);
    List<Column> columns =
        slots.stream().map(slot -> column(slot, primary.contains(slot.name()))).toList();
    Map<String, List<String>> generated = new HashMap<>();
    String autoIncrement = "";
    for (Slot slot : slots) {
      inputs(slot, columns).ifPresent(inputs -> generated.put(slot.name(), inputs));
      if (slot.spec().map(ColumnSpec::autoIncrement).orElse(wasNumbered(slot))) {
        autoIncrement = slot.name();
      }
    }
    TableDefinition after =
        new TableDefinition(
            before.id(),
            columns,
            Indexes.key(indexes, columns),
            new TableDefinition.Traits(
                charset, indexes, Map.copyOf(generated), autoIncrement, comments(), rowEnd()));
    return new Altered(after, origins(after));
  }

  private String rowEnd() {
    String name = before.traits().rowEnd();
    if (before.columnNames().contains(name)
        && slots.stream().noneMatch(slot -> slot.name().equals(name) && slot.spec().isEmpty())) {
      throw new Unreadable("it changes the column that ends a row's version");
    }
    return name;
  }

  /**
   * Those that MariaDB does. It judges each by the table as it was, and by the columns that are
   * added before it.
   */
  private List<Clauses.Declared> effective() {
    Set<String> old = before.columnNames().stream().map(Columns::fold).collect(Collectors.toSet());
    Set<String> taken = new HashSet<>(old);
    List<Clauses.Declared> effective = new ArrayList<>();
    for (Clauses.Declared declared : clauses.columns) {
      boolean isNew = taken.add(Columns.fold(declared.spec().name()));
      if (!declared.optional() || declared.replaces().map(old::contains).orElse(isNew)) {
        effective.add(declared);
      }
    }
    return effective;
  }

  private Map<String, String> comments() {
    Map<String, String> old = before.traits().comments();
    Map<String, String> comments = new HashMap<>();
    String table = TableDefinition.Traits.TABLE;
    comments.put(table, clauses.comment.orElse(old.getOrDefault(table, "")));
    for (Slot slot : slots) {
      comments.put(
          slot.name(),
          slot.spec()
              .map(ColumnSpec::comment)
              .orElseGet(() -> old.getOrDefault(slot.old().orElseThrow().name(), "")));
    }
    comments.values().removeIf(String::isEmpty);
    return Map.copyOf(comments);
  }

  /** Drops, changes and renames go by the old names; FIRST and AFTER then go by the new. */
  private void arrange() {
    Set<String> drops = new HashSet<>(clauses.droppedColumns);
    Map<String, String> renames = new HashMap<>(clauses.renamedColumns);
    Map<String, Slot> changed = new HashMap<>();
    List<Clauses.Declared> declarations = effective();
    for (Column old : before.columns()) {
      String name = Columns.fold(old.name());
      if (drops.remove(name)) {
        continue;
      }
      Optional<ColumnSpec> spec =
          declarations.stream()
              .filter(declared -> declared.replaces().equals(Optional.of(name)))
              .map(Clauses.Declared::spec)
              .findFirst();
      String renamed = Objects.requireNonNullElse(renames.remove(name), old.name());
      Slot slot = new Slot(spec.map(ColumnSpec::name).orElse(renamed), Optional.of(old), spec);
      slots.add(slot);
      changed.put(name, slot);
    }
    for (Clauses.Declared declared : declarations) {
      Slot slot =
          declared.replaces().isEmpty()
              ? new Slot(declared.spec().name(), Optional.empty(), Optional.of(declared.spec()))
              : changed.remove(declared.replaces().get());
      if (slot == null) {
        throw lacking();
      }
      if (declared.after().isPresent()) {
        String after = declared.after().get();
        slots.remove(slot);
        slots.add(after.equals(Clauses.FIRST) ? 0 : place(after) + 1, slot);
      } else if (slot.old().isEmpty()) {
        slots.add(slot);
      }
    }
    long names = slots.stream().map(slot -> Columns.fold(slot.name())).distinct().count();
    if (!clauses.optionalColumns.containsAll(Sets.union(drops, renames.keySet()))
        || names == 0
        || names < slots.size()) {
      throw lacking();
    }
  }

  private int place(String name) {
    return IntStream.range(0, slots.size())
        .filter(i -> Columns.sameName(slots.get(i).name(), name))
        .findFirst()
        .orElseThrow(Alteration::lacking);
  }

  private static Unreadable lacking() {
    return new Unreadable("it doesn't fit the table's columns");
  }

  /** An index passes from a dropped column to a new one of the same name. */
  private Optional<String> successor(String name) {
    return slots.stream()
        .filter(slot -> Columns.sameName(slot.old().map(Column::name).orElse(slot.name()), name))
        .map(Slot::name)
        .findFirst();
  }

  private Column column(Slot slot, boolean primary) {
    if (slot.spec().isPresent()) {
      ColumnSpec spec = slot.spec().get();
      DataType type = spec.type();
      if (!convertTo.isEmpty() && slot.old().isPresent() && DataType.capacity(type.name()) > 0) {
        throw new Unreadable("CONVERT TO may size a TEXT or BLOB by the column that it replaces");
      }
      boolean binary =
          (type.charset().isEmpty() ? charset : type.charset()).equals(Charsets.BINARY);
      return (convertTo.isEmpty() || binary ? type : type.in(convertTo))
          .column(slot.name(), spec.nullable() && !primary, charset);
    }
    Column old = slot.old().orElseThrow();
    boolean nullable = old.nullable() && !primary;
    if (convertTo.isEmpty() || old.charset().isEmpty()) {
      return old.as(slot.name(), nullable);
    }
    // MySQL keeps the bytes of such labels, and reads them in the new set.
    if (!old.labels().isEmpty() && !keepsLabels(old)) {
      throw new Unreadable("labels may change with their character set");
    }
    return DataType.of(old).in(convertTo).column(slot.name(), nullable, charset);
  }

  private boolean keepsLabels(Column old) {
    return old.charset().equals(convertTo)
        || (Charsets.isUtf8(old.charset()) && Charsets.isUtf8(convertTo))
        || (Charsets.minWidth(old.charset()) == 1
            && Charsets.minWidth(convertTo) == 1
            && old.labels().stream()
                .allMatch(label -> Charsets.isAscii(label) && !label.contains("?")));
  }

  private Optional<List<String>> inputs(Slot slot, List<Column> columns) {
    return slot.spec().isPresent()
        ? slot.spec().get().expression().map(names -> Expressions.inputs(columns, names::contains))
        : slot.old().map(old -> before.traits().generated().get(old.name()));
  }

  private boolean wasNumbered(Slot slot) {
    return slot.old().filter(old -> old.name().equals(before.traits().autoIncrement())).isPresent();
  }

  private List<Origin> origins(TableDefinition after) {
    // What an expression may see differently, if only by a collation.
    List<String> touched = new ArrayList<>();
    for (Slot slot : slots) {
      boolean converted =
          !convertTo.isEmpty() && slot.old().filter(old -> !old.charset().isEmpty()).isPresent();
      boolean reused =
          slot.old().filter(old -> old.name().equals(slot.name())).isEmpty()
              && before.columns().stream()
                  .anyMatch(old -> Columns.sameName(old.name(), slot.name()));
      if ((slot.spec().isPresent() && slot.old().isPresent()) || converted || reused) {
        touched.add(slot.name());
      }
    }
    List<Origin> origins = new ArrayList<>();
    for (int i = 0; i < slots.size(); i++) {
      Slot slot = slots.get(i);
      Column column = after.columns().get(i);
      if (slot.old().isEmpty()) {
        origins.add(Defaults.fill(slot.spec().orElseThrow(), column));
        continue;
      }
      List<String> inputs = after.traits().generated().get(slot.name());
      // The strings that an expression makes are in the table's character set.
      boolean recomputed =
          inputs != null
              && (!charset.equals(before.traits().charset())
                  || touched.contains(slot.name())
                  || touched.stream().anyMatch(name -> Expressions.mayRead(inputs, name)));
      if (recomputed) {
        touched.add(slot.name()); // A generated column reads only earlier ones of its kind.
      }
      // A new AUTO_INCREMENT replaces each 0 and NULL.
      boolean renumbered = slot.name().equals(after.traits().autoIncrement()) && !wasNumbered(slot);
      Column old = slot.old().get();
      boolean same = Conversions.keepValues(old, column, touched.contains(slot.name()));
      origins.add(new Origin.Kept(old.name(), same && !recomputed && !renumbered));
    }
    return List.copyOf(origins);
  }
}
