package dev.baton.node.source;

import dev.baton.coordinator.ledger.Position;
import dev.baton.node.config.Secret;

/** The database that is replicated, with all its servers. */
public interface Source extends SourcePosition.Parser {
  /** Includes no transaction. */
  default SourcePosition empty() {
    return parse("");
  }

  /** As {@link #parse}, for what a person types, which may name a place in the log instead. */
  SourcePosition resolve(String text);

  /**
   * The same for a transaction. Throws {@link IllegalArgumentException} for anything but exactly
   * one.
   */
  TransactionId parseTransaction(String text);

  /** The transactions that have left rows in ClickHouse at a position: the begun one too. */
  SourcePosition touchedAt(Position position);

  /** All that the best server has executed by now, which includes what a position has applied. */
  SourcePosition executedSince(Position position);

  /** Whether, by the last answers, there is a primary and no server has all of these. */
  boolean seemsToLack(SourcePosition needed);

  /** What precedes the values that are hashed. */
  Secret hashSalt();

  /** Asks nothing yet. Its first question chooses a server that has all of {@code needed}. */
  SourceLookup lookup(SourcePosition needed);
}
