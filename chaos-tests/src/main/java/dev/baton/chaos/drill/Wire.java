package dev.baton.chaos.drill;

import dev.baton.chaos.proxy.Request;
import java.util.function.Predicate;

/** Tells Baton's requests to ClickHouse apart. */
final class Wire {
  static final Predicate<Request> INSERT =
      request -> request.parameters().containsKey("insert_deduplication_token");

  static final Predicate<Request> LEDGER_WRITE =
      Request.containing("ALTER TABLE `baton`.`state` UPDATE");

  private Wire() {}
}
