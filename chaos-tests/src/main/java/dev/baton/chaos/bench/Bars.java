package dev.baton.chaos.bench;

import java.util.Locale;
import java.util.Map;

/** Draws rates as bars, each with a line from its lowest round to its highest. */
final class Bars {
  private static final int LEFT = 230;
  private static final int LONGEST = 440;
  private static final int ROW = 26;

  private Bars() {}

  static String svg(Map<String, Spread> rates) {
    double scale = LONGEST / rates.values().stream().mapToDouble(Spread::highest).max().orElse(1);
    StringBuilder bars = new StringBuilder();
    int top = ROW + 8;
    for (Map.Entry<String, Spread> entry : rates.entrySet()) {
      Spread rate = entry.getValue();
      bars.append(
          String.format(
              Locale.ROOT,
              """
              <g transform="translate(%d %d)"><text x="-8" y="14" text-anchor="end">%s</text>\
              <rect width="%.0f" height="19" fill="%s"/><path d="M%.0f 10H%.0f" stroke="#111"/>\
              <text x="%.0f" y="14">%,.0f</text></g>
              """,
              LEFT,
              top,
              entry.getKey(),
              rate.median() * scale,
              entry.getKey().startsWith("Baton") ? "#5b93e0" : "#b6bcc6",
              rate.lowest() * scale,
              rate.highest() * scale,
              rate.highest() * scale + 6,
              rate.median()));
      top += ROW;
    }
    return """
    <svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" font-family="sans-serif" font-size="13">
    <rect width="100%%" height="100%%" fill="#fff"/>
    <text x="%d" y="20" font-weight="bold">Changes a second: the median, and the range of the rounds</text>
    %s</svg>
    """
        .formatted(LEFT + LONGEST + 90, top + 6, LEFT, bars);
  }
}
