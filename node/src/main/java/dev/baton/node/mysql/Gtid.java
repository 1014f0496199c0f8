package dev.baton.node.mysql;

import dev.baton.node.source.TransactionId;

/**
 * One transaction's name. In a {@link GtidSet}, a range that ends with that transaction.
 *
 * @param origin a MySQL server's UUID in lower case, followed by {@code :tag} if it has one; the
 *     number of a MariaDB domain; or that of a {@link BinlogOffset}
 * @param first the numbers from here up to its own name no other transaction, and count as done
 *     with it
 * @param server the id of the MariaDB server that numbered it; otherwise 0
 */
public record Gtid(String origin, long first, long number, long server) implements TransactionId {
  public Gtid(String origin, long number) {
    this(origin, number, number, 0);
  }

  /** Throws {@link IllegalArgumentException} for anything but exactly one transaction. */
  public static Gtid parse(String text) {
    return GtidNotation.transaction(text);
  }

  /** Whether it is named by its place in one server's binlog, for want of a GTID. */
  public boolean isOffset() {
    return BinlogOffset.isOrigin(origin);
  }

  boolean isMariaDb() {
    return origin.indexOf('-') < 0;
  }

  Gtid between(long from, long to) {
    return new Gtid(origin, from, to, server);
  }

  @Override
  public boolean isIncludedIn(String position) {
    return GtidSet.parse(position).includes(this);
  }

  @Override
  public String toString() {
    return GtidNotation.text(this);
  }
}
