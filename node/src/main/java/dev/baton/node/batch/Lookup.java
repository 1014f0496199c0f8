package dev.baton.node.batch;

import dev.baton.coordinator.table.TableId;
import dev.baton.node.schema.Definitions;
import dev.baton.node.source.GtidSet;
import dev.baton.node.source.Source;
import dev.baton.node.source.SourceCheck;
import java.time.Duration;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** What an amendment asks MySQL, of a server that has executed what the stream has read. */
final class Lookup {
  private static final Duration TIMEOUT = Duration.ofSeconds(30);

  private final Source source;
  private final GtidSet needed;
  private Source.@Nullable Choice choice;
  private boolean owing;

  Lookup(Source source, GtidSet needed) {
    this.source = source;
    this.needed = needed;
  }

  /** All that it had executed when it was first asked. */
  String executed() {
    owing = true;
    return choice().state().executed().toString();
  }

  /** Whether {@link #executed} was asked for, which another leader would get another answer to. */
  boolean isOwing() {
    return owing;
  }

  Survey survey(Set<TableId> tables) {
    return Survey.take(choice().server(), tables);
  }

  /** As it is now. If it was another, the first table map shows that and has the table mended. */
  String charset(String database) {
    return choice()
        .server()
        .ask(TIMEOUT, connection -> Definitions.databaseCharset(connection, database))
        .orElse("utf8mb4");
  }

  /** Tells for a database whether the binlog carries its rows. */
  Predicate<String> logged() {
    return choice().server().ask(TIMEOUT, SourceCheck::loggedDatabases);
  }

  private Source.Choice choice() {
    if (choice == null) {
      choice = source.choose(needed);
    }
    return choice;
  }
}
