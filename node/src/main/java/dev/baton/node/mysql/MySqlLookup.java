package dev.baton.node.mysql;

import dev.baton.coordinator.problem.Code;
import dev.baton.coordinator.problem.ProblemException;
import dev.baton.coordinator.table.TableId;
import dev.baton.node.schema.TableDefinition;
import dev.baton.node.source.SchemaSnapshot;
import dev.baton.node.source.SourceLookup;
import dev.baton.node.source.SourcePosition;
import java.sql.ResultSet;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Looks up in information_schema, on a server that has executed what the stream has read. */
public final class MySqlLookup implements SourceLookup {

  private static final Duration SCHEMA_TIMEOUT = Duration.ofMinutes(2);
  private static final int MAX_TRIES = 5;

  private final MySqlSource source;
  private final SourcePosition needed;
  private final Map<String, String> charsets = new HashMap<>();
  private MySqlSource.@Nullable Choice choice;
  private boolean gaveExecuted;

  MySqlLookup(MySqlSource source, SourcePosition needed) {
    this.source = source;
    this.needed = needed;
  }

  @Override
  public String executed() {
    gaveExecuted = true;
    return choice().state().executed().toString();
  }

  @Override
  public boolean hasGivenExecuted() {
    return gaveExecuted;
  }

  @Override
  public SchemaSnapshot schemaSnapshot(Set<TableId> tables) {
    return read(choice().server(), connection -> DefinitionReader.read(connection, tables));
  }

  @Override
  public SchemaSnapshot schemaSnapshot(Predicate<TableId> wanted) {
    return schemaSnapshot(choice().server(), wanted);
  }

  /**
   * Takes no lock. The GTID set is read between two reads of the definitions; if these are equal,
   * they held at that moment.
   */
  public static SchemaSnapshot schemaSnapshot(MySqlServer server, Predicate<TableId> wanted) {
    return read(server, connection -> DefinitionReader.read(connection, wanted));
  }

  @Override
  public Map<TableId, Set<String>> columnNames() {
    return choice().server().ask(SCHEMA_TIMEOUT, DefinitionReader::columnNames);
  }

  @Override
  public String charset(String database) {
    return charsets.computeIfAbsent(
        database,
        it ->
            choice()
                .server()
                .askBriefly(connection -> DefinitionReader.databaseCharset(connection, it))
                .orElse("utf8mb4"));
  }

  @Override
  public Map<String, String> collations(TableId table) {
    return choice()
        .server()
        .askBriefly(connection -> DefinitionReader.collations(connection, table));
  }

  @Override
  public boolean holds(String condition) {
    return choice()
        .server()
        .askBriefly(
            connection -> {
              try (java.sql.Statement query = connection.createStatement();
                  ResultSet row = query.executeQuery("SELECT " + condition)) {
                return row.next() && row.getBoolean(1);
              }
            });
  }

  @Override
  public Predicate<String> logged() {
    return choice().server().logged();
  }

  private static SchemaSnapshot read(
      MySqlServer server, MySqlServer.Question<Map<TableId, TableDefinition>> definitions) {
    return server.ask(
        SCHEMA_TIMEOUT,
        connection -> {
          Predicate<String> logged = SourceCheck.loggedDatabases(connection);
          Map<TableId, TableDefinition> before = definitions.ask(connection);
          for (int tries = 0; tries < MAX_TRIES; tries++) {
            SourcePosition executed = server.shown(connection);
            Map<TableId, TableDefinition> after = definitions.ask(connection);
            if (after.equals(before)) {
              return new SchemaSnapshot(executed, after, logged);
            }
            before = after;
          }
          throw new ProblemException(
              Code.SOURCE_UNREACHABLE,
              "the tables at %s keep changing while Baton reads their definitions"
                  .formatted(server.address()),
              "Baton keeps trying, and goes on once the schema changes pause.");
        });
  }

  private MySqlSource.Choice choice() {
    if (choice == null) {
      choice = source.choose(needed);
    }
    return choice;
  }
}
