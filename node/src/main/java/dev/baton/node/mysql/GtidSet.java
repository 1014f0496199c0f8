package dev.baton.node.mysql;

import dev.baton.coordinator.ledger.Position;
import dev.baton.node.source.SourcePosition;
import dev.baton.node.source.TransactionId;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * A set of transactions of MySQL or MariaDB. While a server gives some no GTID, it also has the
 * {@link BinlogOffset}s that are done. Mutable, and not for sharing while it changes.
 */
public final class GtidSet implements SourcePosition.Mutable {
  /** For each origin, ranges that neither overlap nor touch, by their first numbers. */
  private final TreeMap<String, TreeMap<Long, Gtid>> origins = new TreeMap<>();

  private long count;

  /** Throws {@link IllegalArgumentException}, naming the part that is wrong. */
  public static GtidSet parse(String text) {
    return of(GtidNotation.ranges(text));
  }

  public static GtidSet of(TransactionId transaction) {
    return of(List.of((Gtid) transaction));
  }

  static GtidSet touchedAt(Position position) {
    GtidSet touched = parse(position.complete());
    if (!position.partial().isEmpty()) {
      touched.add(Gtid.parse(position.partial()));
    }
    return touched;
  }

  private static GtidSet of(List<Gtid> ranges) {
    GtidSet set = new GtidSet();
    ranges.forEach(set::add);
    return set;
  }

  /** The transaction with the highest number, of each origin of GTIDs. */
  public List<Gtid> lasts() {
    return withoutOffsets().origins.values().stream()
        .map(ranges -> ranges.lastEntry().getValue())
        .map(last -> last.between(last.number(), last.number()))
        .toList();
  }

  /** By origin, and then in order. */
  public List<Gtid> ranges() {
    return origins.values().stream().flatMap(ranges -> ranges.values().stream()).toList();
  }

  /** For each origin, the range that has no hole before it. */
  public List<Gtid> beginnings() {
    return origins.values().stream().flatMap(ranges -> Stream.ofNullable(ranges.get(1L))).toList();
  }

  public boolean hasOffsets() {
    return origins.keySet().stream().anyMatch(BinlogOffset::isOrigin);
  }

  public GtidSet withoutOffsets() {
    return select(origin -> !BinlogOffset.isOrigin(origin));
  }

  /** Those that the server of this UUID has numbered, with or without a tag. */
  GtidSet from(String uuid) {
    return select(origin -> origin.startsWith(uuid));
  }

  @Override
  public long count() {
    return count;
  }

  @Override
  public void add(TransactionId transaction) {
    Gtid last = (Gtid) transaction;
    TreeMap<Long, Gtid> ranges = origins.computeIfAbsent(last.origin(), unused -> new TreeMap<>());
    long from = last.first();
    for (Map.Entry<Long, Gtid> entry = ranges.floorEntry(last.number() + 1);
        entry != null && entry.getValue().number() >= from - 1;
        entry = ranges.floorEntry(last.number() + 1)) {
      Gtid range = entry.getValue();
      from = Math.min(from, range.first());
      last = range.number() > last.number() ? range : last;
      count -= size(range);
      ranges.remove(range.first());
    }
    Gtid whole = last.between(from, last.number());
    ranges.put(from, whole);
    count += size(whole);
  }

  @Override
  public boolean includes(TransactionId transaction) {
    Gtid gtid = (Gtid) transaction;
    return contains(gtid.origin(), gtid.number(), gtid.number());
  }

  /**
   * A position gives up its offsets only once it has passed every transaction without a GTID. So
   * one that has GTIDs alone includes all offsets.
   */
  @Override
  public boolean includes(SourcePosition other) {
    for (Map.Entry<String, TreeMap<Long, Gtid>> origin : ((GtidSet) other).origins.entrySet()) {
      if (count > 0 && BinlogOffset.isOrigin(origin.getKey()) && !hasOffsets()) {
        continue;
      }
      for (Gtid range : origin.getValue().values()) {
        if (!contains(range.origin(), range.first(), range.number())) {
          return false;
        }
      }
    }
    return true;
  }

  @Override
  public boolean isIncludedIn(String position) {
    return parse(position).includes(this);
  }

  @Override
  public GtidSet mutableCopy() {
    return select(origin -> true);
  }

  @Override
  public GtidSet merge(SourcePosition other) {
    GtidSet all = mutableCopy();
    ((GtidSet) other).ranges().forEach(all::add);
    return all;
  }

  @Override
  public GtidSet minus(SourcePosition other) {
    GtidSet rest = new GtidSet();
    for (Gtid range : ranges()) {
      long next = range.first();
      NavigableMap<Long, Gtid> holes = ((GtidSet) other).ranges(range.origin());
      Long from = Objects.requireNonNullElse(holes.floorKey(next), next);
      for (Gtid hole : holes.subMap(from, true, range.number(), true).values()) {
        if (hole.first() > next) {
          // With the hole's server, it makes MariaDB begin just at the hole.
          rest.add(hole.between(next, hole.first() - 1));
        }
        next = Math.max(next, hole.number() + 1);
      }
      if (next <= range.number()) {
        rest.add(range.between(next, range.number()));
      }
    }
    return rest;
  }

  /** The same text for the same set. */
  @Override
  public String toString() {
    return GtidNotation.text(ranges());
  }

  private GtidSet select(Predicate<String> wanted) {
    GtidSet copy = new GtidSet();
    origins.forEach(
        (origin, ranges) -> {
          if (wanted.test(origin)) {
            copy.origins.put(origin, new TreeMap<>(ranges));
            ranges.values().forEach(range -> copy.count += size(range));
          }
        });
    return copy;
  }

  private static long size(Gtid range) {
    return range.number() - range.first() + 1;
  }

  private NavigableMap<Long, Gtid> ranges(String origin) {
    NavigableMap<Long, Gtid> ranges = origins.get(origin);
    return ranges == null ? Collections.emptyNavigableMap() : ranges;
  }

  private boolean contains(String origin, long first, long last) {
    Map.Entry<Long, Gtid> range = ranges(origin).floorEntry(first);
    return range != null && range.getValue().number() >= last;
  }
}
