package dev.baton.chaos.drill;

import com.google.errorprone.annotations.FormatMethod;
import dev.baton.chaos.terminal.Screen;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;

/** Draws a timeline as SVG: faults on top, throughput in the middle, leaders below. */
final class Chart {
  private static final int LEFT = 64;
  private static final int TOP = 44;
  private static final int BOTTOM = 164;
  private static final int BAND = 172;
  private static final int HEIGHT = 216;
  private static final int MIN_WIDTH = 910;
  private static final int MIN_PIXELS_PER_SECOND = 6;
  private static final List<String> COLOURS = List.of("#cfe0f7", "#d3ecd9", "#e6d9f5", "#e3e5e9");

  private final Timeline timeline;
  private final double seconds;
  private final double width;
  private final StringBuilder svg = new StringBuilder();

  Chart(Timeline timeline) {
    this.timeline = timeline;
    seconds = Math.max(1, timeline.secondsAt(timeline.end()));
    width = Math.max(MIN_WIDTH, seconds * MIN_PIXELS_PER_SECOND);
    draw(
        "<svg role=\"img\" aria-label=\"Throughput, leaders and faults\" width=\"%.0f\" height=\"%d\">",
        LEFT + width + 20, HEIGHT);
    gap();
    axis();
    throughput();
    leaders();
    events();
  }

  String svg() {
    return svg + "</svg>";
  }

  private void gap() {
    Timeline.Gap gap = timeline.longestGap();
    box("class=\"gap\"", x(gap.from()), x(gap.to()), TOP - 16, BOTTOM);
    double middle = (x(gap.from()) + x(gap.to())) / 2;
    label(middle, TOP - 4, "middle", "gap " + Result.seconds(gap.length()));
  }

  private void axis() {
    int step =
        IntStream.of(1, 2, 5, 10).filter(s -> s * width / seconds >= 60).findFirst().orElse(20);
    for (int second = 0; second <= seconds; second += step) {
      line("grid", x(second), TOP, BOTTOM);
      label(x(second), HEIGHT - 6, "middle", second + " s");
    }
  }

  /** The scale is logarithmic, so that a catch-up doesn't flatten the steady writer. */
  private void throughput() {
    double bucket = seconds > 60 ? 1 : 0.5;
    double[] rates = new double[(int) (seconds / bucket) + 1];
    for (Timeline.Arrival arrival : timeline.arrivals()) {
      rates[(int) (timeline.secondsAt(arrival.at()) / bucket)] += arrival.rows() / bucket;
    }
    int decades = (int) Math.ceil(Math.log10(Arrays.stream(rates).max().orElse(0) + 10));
    double perDecade = (BOTTOM - TOP) / (double) decades;
    for (int decade = 1; decade <= decades; decade++) {
      String rate = Screen.count(Math.round(Math.pow(10, decade)));
      label(LEFT - 6, BOTTOM - decade * perDecade + 4, "end", rate);
    }
    label(LEFT - 6, TOP - 14, "end", "rows/s");
    for (int i = 0; i < rates.length; i++) {
      if (rates[i] > 0) {
        double top = BOTTOM - Math.log10(rates[i]) * perDecade;
        box("class=\"rows\"", x(i * bucket), x((i + 1) * bucket) - 1, top, BOTTOM);
      }
    }
  }

  private void leaders() {
    label(LEFT - 6, BAND + 14, "end", "leader");
    List<Timeline.Phase> phases = timeline.phases();
    List<String> nodes = phases.stream().map(Timeline.Phase::leader).distinct().sorted().toList();
    for (int i = 0; i < phases.size(); i++) {
      Timeline.Phase phase = phases.get(i);
      double from = x(phase.at());
      double to = x(i + 1 < phases.size() ? phases.get(i + 1).at() : timeline.end());
      String colour = COLOURS.get(nodes.indexOf(phase.leader()) % COLOURS.size());
      box("fill=\"" + colour + "\"", from, to, BAND, BAND + 20);
      if (phase.waiting()) {
        box("class=\"waiting\"", from, to, BAND + 17, BAND + 22);
      }
      String name = phase.leader() + (phase.waiting() ? " waits" : ", epoch " + phase.epoch());
      if (to - from > 24) {
        label(from + 4, BAND + 14, "start", to - from > 90 ? name : phase.leader());
      }
    }
  }

  private void events() {
    int number = 0;
    double free = 0;
    for (Timeline.Event event : timeline.events()) {
      String kind = event.isFault() ? "fault" : "repair";
      line(kind, x(event.at()), 20, BAND + 20);
      // Marks that would cover each other move to the right.
      double x = Math.max(x(event.at()), free);
      free = x + 22;
      draw(
          "<g><title>%s</title><circle class=\"%s\" cx=\"%.1f\" cy=\"11\" r=\"10\"/>"
              + "<text class=\"mark\" x=\"%.1f\" y=\"15\" text-anchor=\"middle\">%d</text></g>",
          Report.escape(event.text()), kind, x, x, ++number);
    }
  }

  private double x(Instant instant) {
    return x(timeline.secondsAt(instant));
  }

  private double x(double second) {
    return LEFT + Math.min(seconds, Math.max(0, second)) * width / seconds;
  }

  private void box(String paint, double left, double right, double top, double bottom) {
    draw(
        "<rect %s x=\"%.1f\" y=\"%.1f\" width=\"%.1f\" height=\"%.1f\"/>",
        paint, left, top, Math.max(0, right - left), bottom - top);
  }

  private void line(String kind, double x, int top, int bottom) {
    draw(
        "<line class=\"%s\" x1=\"%.1f\" x2=\"%.1f\" y1=\"%d\" y2=\"%d\"/>",
        kind, x, x, top, bottom);
  }

  private void label(double x, double y, String anchor, String text) {
    draw(
        "<text x=\"%.1f\" y=\"%.1f\" text-anchor=\"%s\">%s</text>",
        x, y, anchor, Report.escape(text));
  }

  @FormatMethod
  private void draw(String format, Object... values) {
    svg.append(String.format(Locale.ROOT, format, values)).append('\n');
  }
}
