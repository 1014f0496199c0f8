package dev.baton.chaos.drill;

import java.util.function.Predicate;
import dev.baton.chaos.proxy.Request;
/** Tells Baton's requests to ClickHouse apart. */
final class Wire {
  static final Predicate<Request> INSERT =
      request -> request.parameters().containsKey("insert_deduplication_token");

  static final Predicate<Request> LEDGER_WRITE =
      Request.containing("ALTER TABLE `baton`.`state` UPDATE");

  private Wire() {}
}
