package dev.baton.chaos.drill;

import com.google.common.html.HtmlEscapers;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;

/** One HTML page about some drills, which needs no other file and no script. */
final class Report {
  private static final String PAGE =
      """
      <!doctype html>
      <html lang="en">
      <meta charset="utf-8">
      <meta name="viewport" content="width=device-width, initial-scale=1">
      <title>Baton's drills</title>
      <style>
      body { font: 15px/1.45 system-ui, sans-serif; color: #1c2330; background: #fff;
             max-width: 1000px; margin: 2em auto; padding: 0 1em }
      h2 { margin: 2em 0 0 } h2 + p { margin-top: 0 }
      table { border-collapse: collapse; font-variant-numeric: tabular-nums }
      th, td { padding: .15em .8em; text-align: right; border-bottom: 1px solid #dde2ea }
      th:first-child, td:first-child, .events td { text-align: left }
      ul { list-style: none; padding: 0 } li { white-space: pre-wrap; overflow-wrap: anywhere }
      a { color: inherit } .bad { color: #b3261e } .chart { overflow-x: auto }
      svg text { font-size: 11px; fill: #4a5568 } svg .grid { stroke: #dde2ea }
      svg .rows { fill: #3d76c2 } svg .gap { fill: #fdecc8 } svg .waiting { fill: #e09b1a }
      svg .fault { stroke: #b3261e; fill: #b3261e } svg .repair { stroke: #26794a; fill: #26794a }
      svg line.fault, svg line.repair { stroke-dasharray: 3 3 } svg .mark { fill: #fff }
      </style>
      <h1>Baton's drills</h1>
      <p>%s The gap is the longest time between new rows in ClickHouse, under a steady writer.</p>
      %s
      </html>
      """;

  private Report() {}

  static String html(List<Result> results, List<Check> logs) {
    StringBuilder body = new StringBuilder("<table><tr>");
    Result.headings().forEach(heading -> body.append("<th>").append(heading));
    for (Result result : results) {
      List<String> cells = result.cells().stream().map(Report::escape).toList();
      body.append(result.passed() ? "\n<tr>" : "\n<tr class=\"bad\">");
      body.append("<td><a href=\"#%1$s\">%1$s</a>".formatted(cells.get(0)));
      cells.stream().skip(1).forEach(cell -> body.append("<td>").append(cell));
    }
    body.append("</table>\n").append(list(logs));
    results.forEach(result -> body.append(section(result)));
    return PAGE.formatted(verdict(results, logs), body);
  }

  static String verdict(List<Result> results, List<Check> logs) {
    long held = results.stream().filter(Result::passed).count();
    return "%d of %d held%s."
        .formatted(held, results.size(), logs.isEmpty() ? "" : ", and the nodes logged errors");
  }

  static String escape(String text) {
    return HtmlEscapers.htmlEscaper().escape(text);
  }

  private static String section(Result result) {
    return "<h2 id=\"%1$s\">%1$s</h2>\n<p>%2$s</p>\n%3$s%4$s"
        .formatted(
            escape(result.drill().name()),
            escape(result.drill().summary()),
            result.timeline().map(Report::timeline).orElse(""),
            list(result.findings()));
  }

  private static String timeline(Timeline timeline) {
    StringBuilder html = new StringBuilder("<div class=\"chart\">");
    html.append(new Chart(timeline).svg()).append("</div>\n<table class=\"events\">");
    int number = 0;
    for (Timeline.Event event : timeline.events()) {
      html.append(
          String.format(
              Locale.ROOT,
              "<tr><td>%d<td>%.1f s<td>%s<td>%s\n",
              ++number,
              timeline.secondsAt(event.at()),
              event.isFault() ? "fault" : "repair",
              escape(event.text())));
    }
    return html + "</table>\n";
  }

  private static String list(List<Check> checks) {
    return checks.stream()
        .map(check -> (check.held() ? "<li>✓ " : "<li class=\"bad\">✗ ") + escape(check.text()))
        .collect(Collectors.joining("</li>", "<ul>", "</ul>\n"));
  }
}
