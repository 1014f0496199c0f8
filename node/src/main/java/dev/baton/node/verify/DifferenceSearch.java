package dev.baton.node.verify;

import dev.baton.node.checksum.HashBuckets;
import dev.baton.node.checksum.KeySlice;
import dev.baton.node.checksum.PassScope;
import java.sql.SQLException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Narrows a table's differences down to keys. The first pass sums the whole slice; each further one
 * splits many differing hash buckets at once, until their keys fit into memory.
 */
final class DifferenceSearch {
  /** Takes differences as they are confirmed. */
  interface Receiver {
    void accept(List<Difference> differences) throws SQLException, InterruptedException;
  }

  /** Past either of these, a snapshot is the cheaper repair. */
  private static final int MAX_PASSES = 24;

  private static final int MAX_DIFFERENCES = 200_000;

  /** A pass gives at most two to the power of this many sums. */
  private static final int SUM_BITS = 15;

  /** Enough for a few differences, and cheap for MySQL to group by. */
  private static final int FIRST_BITS = 10;

  private static final int MOST_SPLIT = 1 << (SUM_BITS - 4);
  private static final int MOST_LISTED = 1 << 14;

  /** A hash bucket that differs. */
  private record Lead(int bits, long number, long listBytes) {}

  private final KeyedTable table;
  private final KeySlice slice;
  private final Receiver receiver;
  private final Deque<Lead> leads = new ArrayDeque<>();

  /** A key that no sum accounts for comes up in every pass that covers it. */
  private final Set<String> reported = new HashSet<>();

  private long rows;
  private long differences;
  private boolean whole = true;

  private DifferenceSearch(KeyedTable table, KeySlice slice, Receiver receiver) {
    this.table = table;
    this.slice = slice;
    this.receiver = receiver;
  }

  static DifferenceSearch run(KeyedTable table, KeySlice slice, Receiver receiver)
      throws SQLException, InterruptedException {
    DifferenceSearch search = new DifferenceSearch(table, slice, receiver);
    search.rows = search.pass(new PassScope(HashBuckets.WHOLE, 0));
    for (int passes = 1;
        passes < MAX_PASSES && search.differences < MAX_DIFFERENCES && !search.leads.isEmpty();
        passes++) {
      search.pass(search.next());
    }
    return search;
  }

  long rows() {
    return rows;
  }

  long differences() {
    return differences;
  }

  /** False if there may be more differences than it found. */
  boolean isWhole() {
    return whole && leads.isEmpty();
  }

  private long pass(PassScope scope) throws SQLException, InterruptedException {
    ChecksumPass pass = ChecksumPass.run(table, slice, scope);
    whole &= !pass.suspects.overflowed();
    Set<String> strangers = pass.suspects.keys();
    if (scope.bits() == 0) {
      strangers.addAll(pass.moved.keys());
    }
    Set<String> keys = new HashSet<>(strangers);
    if (scope.bits() == PassScope.BY_KEY) {
      keys.addAll(pass.balances.keySet());
    } else {
      pass.balances.forEach(
          (name, balance) ->
              leads.push(new Lead(scope.bits(), Long.parseLong(name), balance.listBytes())));
    }
    keys.removeAll(reported);
    List<Difference> found = KeyRecheck.at(table, keys);
    if (scope.bits() != PassScope.BY_KEY) {
      found.forEach(difference -> reported.add(difference.key()));
    }
    if (!found.isEmpty()) {
      differences += found.size();
      receiver.accept(found);
    }
    return pass.rows();
  }

  /** Takes the finest leads first, so that few wait and the first keys come soon. */
  private PassScope next() {
    int bits = leads.getFirst().bits();
    List<Lead> peers = leads.stream().takeWhile(lead -> lead.bits() == bits).toList();
    int fit = 0;
    long bytes = 0;
    for (; fit < Math.min(peers.size(), MOST_LISTED); fit++) {
      bytes += peers.get(fit).listBytes();
      if (bytes > SuspectKeys.maxBytes()) {
        break;
      }
    }
    // A split is worth its pass only if it would take on many more hash buckets than a list can.
    if (bits == HashBuckets.MAX_BITS || 3 * fit >= Math.min(peers.size(), MOST_SPLIT)) {
      return new PassScope(take(Math.max(fit, 1)), PassScope.BY_KEY);
    }
    int count = Math.min(peers.size(), MOST_SPLIT);
    int more = bits == 0 ? FIRST_BITS : SUM_BITS - (32 - Integer.numberOfLeadingZeros(count - 1));
    return new PassScope(take(count), Math.min(HashBuckets.MAX_BITS, bits + more));
  }

  private HashBuckets take(int count) {
    int bits = leads.getFirst().bits();
    return new HashBuckets(
        bits, Stream.generate(leads::pop).limit(count).map(Lead::number).toList());
  }
}
