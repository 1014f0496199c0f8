package dev.baton.node.catalog;

import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import dev.baton.coordinator.ledger.TableId;
import dev.baton.coordinator.problem.Problem;
import dev.baton.node.schema.TableDefinition;
import dev.baton.node.sink.Layout;

/** What is done with the changes of one chosen table. The components' names are a stored format. */
@JsonTypeInfo(use = JsonTypeInfo.Id.NAME, property = "kind")
@JsonSubTypes({
  @JsonSubTypes.Type(value = Entry.Live.class, name = "live"),
  @JsonSubTypes.Type(value = Entry.Halted.class, name = "halted"),
  @JsonSubTypes.Type(value = Entry.Absent.class, name = "absent")
})
public sealed interface Entry {
  TableId id();

  /**
   * The transactions that MySQL had executed when the table was looked up. What they do to it is
   * passed over: its definition need not fit them, and a copy covers their rows.
   */
  String since();

  /** They are written. */
  record Live(TableDefinition definition, String since, Layout layout, Copy copy) implements Entry {
    @Override
    public TableId id() {
      return definition.id();
    }

    public Live with(Copy next) {
      return new Live(definition, since, layout, next);
    }
  }

  /** They are passed over, so the way back is a copy. */
  record Halted(TableId id, Problem problem) implements Entry {
    @Override
    public String since() {
      return "";
    }
  }

  /** The table was gone by the time that it was looked up. */
  record Absent(TableId id, String since) implements Entry {}
}
