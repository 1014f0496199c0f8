package dev.baton.node.mysql.binlog;

import com.github.shyiko.mysql.binlog.GtidSet;
import com.github.shyiko.mysql.binlog.event.GtidTaggedEventData;
import com.github.shyiko.mysql.binlog.event.deserialization.GtidTaggedEventDataDeserializer;
import com.github.shyiko.mysql.binlog.io.ByteArrayInputStream;
import com.github.shyiko.mysql.binlog.network.protocol.command.DumpBinaryLogGtidCommand;
import com.google.common.collect.Multimaps;
import dev.baton.node.mysql.BinlogOffset;
import dev.baton.node.mysql.Gtid;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;

/** The binary forms of MySQL's GTIDs, for which Baton uses Debezium's binlog client. */
final class GtidEncoding {
  private GtidEncoding() {}

  static Gtid taggedGtid(byte[] body) {
    return Gtid.parse(tagged(body).getMySqlGtid().toString());
  }

  static long taggedOriginalCommitMicros(byte[] body) {
    return tagged(body).getOriginalCommitTimestamp();
  }

  /**
   * The command that asks for all other transactions. The client's own parser takes quadratic time:
   * seconds for a set with thousands of gaps.
   */
  static byte[] dump(long serverId, List<Gtid> ranges) throws IOException {
    GtidSet set = new GtidSet("");
    Multimaps.index(ranges, Gtid::origin)
        .asMap()
        .forEach(
            (origin, own) -> {
              String[] names = origin.split(":", 2);
              set.putUUIDSet(
                  new GtidSet.UUIDSet(
                      names[0],
                      names.length > 1 ? names[1] : null,
                      own.stream()
                          .map(range -> new GtidSet.Interval(range.first(), range.number()))
                          .collect(Collectors.toCollection(ArrayList::new))));
            });
    return new DumpBinaryLogGtidCommand(serverId, "", BinlogOffset.START, set).toByteArray();
  }

  private static GtidTaggedEventData tagged(byte[] body) {
    try {
      return new GtidTaggedEventDataDeserializer().deserialize(new ByteArrayInputStream(body));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
