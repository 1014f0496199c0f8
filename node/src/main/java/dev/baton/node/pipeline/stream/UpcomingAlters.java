package dev.baton.node.pipeline.stream;

import com.google.common.collect.AbstractIterator;
import com.google.common.collect.Iterators;
import dev.baton.node.mysql.binlog.BinlogEvent;
import dev.baton.node.mysql.binlog.QueryClassifier;
import dev.baton.node.mysql.sql.Statement;
import dev.baton.node.pipeline.schema.LoggedAlter;
import java.util.Iterator;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The ALTERs with which some events begin, which are read but not yet interpreted. */
final class UpcomingAlters extends AbstractIterator<LoggedAlter> {

  /** Keeps the statement that they become well below ClickHouse's {@code max_query_size}. */
  private static final int MOST_BYTES = 32 << 10;

  private final Iterator<BinlogEvent> events;
  private long bytes;

  UpcomingAlters(Iterable<BinlogEvent> events) {
    this.events = Iterators.filter(events.iterator(), event -> event.type() != BinlogEvent.GAP);
  }

  @Override
  protected @Nullable LoggedAlter computeNext() {
    return read().orElseGet(this::endOfData);
  }

  private Optional<LoggedAlter> read() {
    BinlogEvent begin = events.hasNext() ? events.next() : null;
    if (begin == null || !begin.isGtid() || !events.hasNext()) {
      return Optional.empty();
    }
    BinlogEvent event = events.next();
    bytes += event.body().length;
    return event.type() == BinlogEvent.QUERY
            && bytes <= MOST_BYTES
            && !event.query().isThreadSpecific()
            && QueryClassifier.classify(event.query()) instanceof Statement.Schema schema
        ? LoggedAlter.of(begin.gtid(), schema.changes())
        : Optional.empty();
  }
}
