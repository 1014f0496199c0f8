package dev.baton.node.mysql;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Ascii;
import com.google.common.base.Splitter;
import com.google.common.primitives.Longs;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The text of positions and transactions, which is a stored format. A position is a list of these,
 * with commas:
 *
 * <ul>
 *   <li>MySQL's {@code uuid:1-42:50}.
 *   <li>MariaDB's {@code 0-1-42}, for all of a domain up to that GTID; or {@code 0-1-40..42}.
 *   <li>{@code uuid@binlog.000007:420}, for all that a server has logged before that place; or
 *       {@code uuid@binlog.000007:380..binlog.000007:420}. A plus after a place stands for just
 *       after the transaction that begins there.
 * </ul>
 */
final class GtidNotation {
  private static final String UUID = "\\p{XDigit}{8}(?:-\\p{XDigit}{4}){3}-\\p{XDigit}{12}";
  private static final String PLACE = "([^:]+):(\\d{1,18})(\\+?)";
  private static final Pattern SERVER = Pattern.compile(UUID);
  private static final Pattern TAG = Pattern.compile("[a-z_][a-z0-9_]{0,31}");
  private static final Pattern MARIADB =
      Pattern.compile("(\\d{1,10})-(\\d{1,10})-(?:(\\d{1,18})\\.\\.)?(\\d{1,18})");
  private static final Pattern OFFSETS =
      Pattern.compile("(" + UUID + ")@(?:" + PLACE + "\\.\\.)?" + PLACE);

  private GtidNotation() {}

  /** Throws {@link IllegalArgumentException}, naming the part that is wrong. */
  static List<Gtid> ranges(String text) {
    List<Gtid> ranges = new ArrayList<>();
    for (String group : Splitter.on(',').trimResults().omitEmptyStrings().split(text)) {
      for (Gtid range : group(group)) {
        if (range.first() < 1 || range.number() < range.first()) {
          throw malformed(group);
        }
        ranges.add(range);
      }
    }
    return ranges;
  }

  static Gtid transaction(String text) {
    List<Gtid> ranges = ranges(text);
    if (ranges.size() == 1 && !text.contains("..") && !text.strip().endsWith("+")) {
      Gtid range = ranges.get(0);
      long number = range.number() + (range.isOffset() ? 1 : 0);
      if (range.isOffset() || range.isMariaDb() || range.first() == number) {
        return range.between(number, number);
      }
    }
    throw new IllegalArgumentException(
        "\""
            + text
            + "\" is not one GTID, as in uuid:42 or 0-1-42, nor a place, as in binlog.000007:420");
  }

  static String text(Gtid transaction) {
    String origin = transaction.origin();
    if (transaction.isOffset()) {
      return serverOf(origin) + place(origin, transaction.number());
    }
    return origin
        + (transaction.isMariaDb() ? "-" + transaction.server() + "-" : ":")
        + transaction.number();
  }

  /** Of ranges in order. */
  static String text(List<Gtid> ranges) {
    StringBuilder text = new StringBuilder();
    String last = "";
    for (Gtid range : ranges) {
      String origin = range.origin();
      String comma = text.isEmpty() ? "" : ",";
      boolean all = range.first() == 1;
      if (range.isOffset()) {
        text.append(comma)
            .append(serverOf(origin))
            .append(all ? "" : place(origin, range.first()) + "..")
            .append(place(origin, range.number() + 1));
      } else if (range.isMariaDb()) {
        text.append(comma)
            .append(origin)
            .append('-')
            .append(range.server())
            .append('-')
            .append(all ? "" : range.first() + "..")
            .append(range.number());
      } else {
        text.append(origin.equals(last) ? "" : comma + origin)
            .append(':')
            .append(range.first())
            .append(range.first() == range.number() ? "" : "-" + range.number());
      }
      last = origin;
    }
    return text.toString();
  }

  private static List<Gtid> group(String group) {
    Matcher mariaDb = MARIADB.matcher(group);
    if (mariaDb.matches()) {
      return List.of(
          new Gtid(
              Long.toString(number(mariaDb.group(1))),
              mariaDb.group(3) == null ? 1 : number(mariaDb.group(3)),
              number(mariaDb.group(4)),
              number(mariaDb.group(2))));
    }
    Matcher offsets = OFFSETS.matcher(group);
    if (offsets.matches()) {
      Gtid end = place(offsets, 5);
      return List.of(
          end.between(offsets.group(2) == null ? 1 : place(offsets, 2).number(), end.number() - 1));
    }
    return mySql(group);
  }

  private static List<Gtid> mySql(String group) {
    String[] parts = group.toLowerCase(Locale.ROOT).split(":", -1);
    if (parts.length < 2
        || !SERVER.matcher(parts[0]).matches()
        || !isRange(parts[parts.length - 1])) {
      throw malformed(group);
    }
    List<Gtid> ranges = new ArrayList<>();
    String origin = parts[0];
    for (int i = 1; i < parts.length; i++) {
      if (isRange(parts[i])) {
        int dash = parts[i].indexOf('-');
        ranges.add(
            new Gtid(
                origin,
                number(dash < 0 ? parts[i] : parts[i].substring(0, dash)),
                number(parts[i].substring(dash + 1)),
                0));
      } else if (TAG.matcher(parts[i]).matches()) {
        origin = parts[0] + ":" + parts[i];
      } else {
        throw malformed(group);
      }
    }
    return ranges;
  }

  private static Gtid place(Matcher text, int group) {
    BinlogOffset place =
        new BinlogOffset(
            text.group(1).toLowerCase(Locale.ROOT),
            URLDecoder.decode(text.group(group), UTF_8),
            number(text.group(group + 1)));
    return new Gtid(place.origin(), place.number() + text.group(group + 2).length());
  }

  private static String place(String origin, long number) {
    BinlogOffset place = BinlogOffset.of(origin, number);
    return URLEncoder.encode(place.file(), UTF_8)
        + ":"
        + place.offset()
        + (number % 2 == 0 ? "" : "+");
  }

  private static String serverOf(String origin) {
    return origin.substring(0, origin.indexOf('@') + 1);
  }

  private static boolean isRange(String part) {
    return !part.isEmpty() && Character.isDigit(part.charAt(0));
  }

  /** 0 for what is no number. */
  private static long number(String text) {
    return Objects.requireNonNullElse(Longs.tryParse(text), 0L);
  }

  private static IllegalArgumentException malformed(String group) {
    return new IllegalArgumentException(
        "\"%s\" is not a server's UUID with ranges, as in uuid:1-42, nor a GTID of MariaDB, as in 0-1-42, nor a place, as in binlog.000007:420"
            .formatted(Ascii.truncate(group, 300, "...")));
  }
}
