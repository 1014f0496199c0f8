package dev.baton.node.sink;

import dev.baton.coordinator.ledger.TableId;
import dev.baton.coordinator.problem.Code;
import dev.baton.coordinator.problem.Problem;
import dev.baton.coordinator.problem.ProblemException;
import dev.baton.node.clickhouse.Server;
import dev.baton.node.clickhouse.Sql;
import dev.baton.node.schema.Column;
import dev.baton.node.schema.TableDefinition;
import dev.baton.node.types.TypeMapping;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A table as ClickHouse describes it, and whether it can hold a source table. */
record ExistingTarget(
    TableId id, String engine, String engineFull, String sortingKey, Map<String, Field> fields) {
  /** {@code computed} is MATERIALIZED or ALIAS; {@code inKey} is the sorting or partition key. */
  record Field(String type, boolean computed, boolean inKey, String defaultExpression) {}

  private static final Pattern WINDOW =
      Pattern.compile("non_replicated_deduplication_window = (\\d+)");
  private static final Pattern UNSTEADY =
      Pattern.compile("(?i)\\b(now|today|yesterday|rand\\w*|generateUUID\\w*|hostName|uptime)\\(");
  private static final Pattern NO_REPLICATED_WINDOW =
      Pattern.compile("\\breplicated_deduplication_window = 0\\b");

  static Optional<ExistingTarget> read(Server server, TableId id) {
    List<List<String>> tables =
        server.select(
            "SELECT engine, engine_full, sorting_key FROM system.tables WHERE "
                + Sql.is(id, "name"));
    if (tables.isEmpty()) {
      return Optional.empty();
    }
    Map<String, Field> fields = new LinkedHashMap<>();
    for (List<String> row :
        server.select(
            "SELECT name, type, default_kind IN ('MATERIALIZED', 'ALIAS'),"
                + " is_in_sorting_key OR is_in_partition_key, default_expression FROM system.columns WHERE "
                + Sql.is(id, "table"))) {
      fields.put(
          row.get(0),
          new Field(row.get(1), row.get(2).equals("1"), row.get(3).equals("1"), row.get(4)));
    }
    List<String> table = tables.get(0);
    return Optional.of(new ExistingTarget(id, table.get(0), table.get(1), table.get(2), fields));
  }

  boolean replicated() {
    return engine.startsWith("Replicated") || engine.startsWith("Shared");
  }

  /** How many inserts back a table that is not replicated still knows a repeated one. */
  long deduplicationWindow() {
    Matcher window = WINDOW.matcher(engineFull);
    return window.find() ? Long.parseLong(window.group(1)) : 0;
  }

  /**
   * How to write {@code wanted}'s columns here. Throws {@code TARGET_UNSUITABLE} if data would be
   * lost.
   *
   * @param modern whether the server casts, and hides deleted rows by a parameter of the engine
   */
  Layout accept(TableDefinition source, Layout wanted, boolean modern) {
    List<String> flaws = new ArrayList<>();
    if (!engine.endsWith("ReplacingMergeTree")) {
      throw unsuitable(source, List.of("its engine is " + engine + ", not ReplacingMergeTree"));
    }
    List<String> parameters = engineColumns();
    if (!modern && parameters.size() == 1) {
      parameters = List.of(parameters.get(0), wanted.flagColumn());
    }
    if (parameters.size() != 2) {
      throw unsuitable(source, List.of("its engine does not name a version and a delete column"));
    }
    checkOwn(parameters.get(0), "UInt64", wanted, flaws);
    checkOwn(parameters.get(1), "UInt8", wanted, flaws);
    for (Column column : source.columns()) {
      if (wanted.columns().contains(column.name())) {
        check(column, modern, flaws);
      }
    }
    List<String> sorted = Expressions.split(sortingKey).stream().map(Expressions::unquote).toList();
    source.key().stream()
        .filter(column -> !sorted.contains(column))
        .forEach(column -> flaws.add("its sorting key lacks the key column " + column));
    List<String> identity = new ArrayList<>();
    fields.forEach(
        (name, field) -> {
          if (field.inKey() && !wanted.columns().contains(name)) {
            flaws.add("it is sorted or partitioned by " + name + ", which is not from the source");
          } else if (field.inKey()) {
            identity.add(name);
          }
          // Without tokens, a repeated block is known only by the checksum of all its columns.
          if (!modern
              && !wanted.columns().contains(name)
              && UNSTEADY.matcher(field.defaultExpression()).find()) {
            flaws.add(
                "its column %s differs on each attempt, so this old server would take a repeated insert twice"
                    .formatted(name));
          }
        });
    if (NO_REPLICATED_WINDOW.matcher(engineFull).find() || (!modern && !replicated())) {
      flaws.add("it does not deduplicate inserts");
    }
    if (!flaws.isEmpty()) {
      throw unsuitable(source, flaws);
    }
    return new Layout(
        id,
        wanted.columns(),
        wanted.types(),
        identity,
        parameters.get(0),
        parameters.get(1),
        Marker.NONE);
  }

  ProblemException unsuitable(TableDefinition source, List<String> flaws) {
    return new ProblemException(
        new Problem(
            Code.TARGET_UNSUITABLE,
            source.id(),
            "the existing target %s can't hold it: %s".formatted(id, String.join("; ", flaws)),
            "Alter the target, or drop it so that Baton creates it. Then run \"baton resync %s\"."
                .formatted(source.id())));
  }

  private void check(Column column, boolean modern, List<String> flaws) {
    Field field = fields.get(column.name());
    String needed = TypeMapping.clickHouseType(column);
    if (field == null || field.computed()) {
      flaws.add("it has no stored column %s %s".formatted(column.name(), needed));
    } else if (!(modern
        ? TypeMapping.holds(field.type(), column)
        : TypeMapping.sameEncoding(field.type(), column))) {
      flaws.add("%s is %s, where %s is needed".formatted(column.name(), field.type(), needed));
    }
  }

  private void checkOwn(String name, String type, Layout wanted, List<String> flaws) {
    Field field = fields.get(name);
    if (field == null || field.computed() || !field.type().equals(type)) {
      flaws.add("it has no stored column %s %s".formatted(name, type));
    } else if (wanted.columns().contains(name)) {
      flaws.add("its engine uses " + name + ", which is also a column of the source");
    }
  }

  /** The engine's arguments, without the two strings of a replicated one. */
  private List<String> engineColumns() {
    String rest = engineFull.substring(engine.length());
    return rest.startsWith("(")
        ? Expressions.split(rest.substring(1)).stream()
            .filter(argument -> !argument.startsWith("'"))
            .map(Expressions::unquote)
            .toList()
        : List.of();
  }
}
