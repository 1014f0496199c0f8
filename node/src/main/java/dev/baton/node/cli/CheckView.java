package dev.baton.node.cli;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.baton.coordinator.problem.Problem;
import dev.baton.node.check.Finding;
import dev.baton.node.check.Report;
import dev.baton.node.check.Section;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/** A check's report, for people and for scripts. */
final class CheckView {
  private CheckView() {}

  /** A line for each section, then the findings. */
  static List<String> text(Report report) {
    List<List<String>> rows = new ArrayList<>(List.of(List.of("CHECK", "RESULT", "")));
    for (Section section : report.sections()) {
      rows.add(List.of(title(section), section.result().name(), section.note()));
    }
    List<String> lines = new ArrayList<>(Text.table(rows));
    lines.add("");
    report.sections().stream()
        .flatMap(section -> section.statements().stream())
        .forEach(statement -> lines.addAll(List.of(statement + ";", "")));
    lines.addAll(findings(report));
    lines.add(
        "The check %s: %s, %s."
            .formatted(
                report.passed() ? "passed" : "failed",
                count(report.count(true), "error"),
                count(report.count(false), "warning")));
    return lines;
  }

  /** Warnings first, so that errors stay on the screen. Statements stand alone, to be pasted. */
  static List<String> findings(Report report) {
    List<String> warnings = new ArrayList<>();
    List<String> errors = new ArrayList<>();
    for (Section section : report.sections()) {
      for (Finding finding : section.findings()) {
        List<String> lines = finding.fails() ? errors : warnings;
        Problem problem = finding.problem();
        String about =
            problem.table() != null
                ? (section.subject().endsWith(":") ? section.subject() : "")
                    + problem.table()
                    + ": "
                : section.part() == Section.Part.MYSQL || section.part() == Section.Part.CLICKHOUSE
                    ? title(section) + ": "
                    : "";
        lines.add(
            "%s %s: %s%s.".formatted(severity(finding), problem.code(), about, problem.message()));
        if (!problem.fix().isEmpty()) {
          lines.add("  " + problem.fix());
          finding.statements().forEach(statement -> lines.add("    " + statement + ";"));
          lines.add("");
        }
      }
    }
    warnings.addAll(errors);
    return warnings;
  }

  static ObjectNode json(Report report) {
    ObjectNode json = JsonNodeFactory.instance.objectNode().put("passed", report.passed());
    ArrayNode checks = json.putArray("checks");
    ArrayNode problems = json.putArray("problems");
    for (Section section : report.sections()) {
      ObjectNode check =
          checks
              .addObject()
              .put("part", section.part().name())
              .put("subject", section.subject())
              .put("result", section.result().name())
              .put("note", section.note());
      if (!section.statements().isEmpty()) {
        section.statements().forEach(check.putArray("statements")::add);
      }
      for (Finding finding : section.findings()) {
        Problem problem = finding.problem();
        ArrayNode statements =
            problems
                .addObject()
                .put("severity", severity(finding))
                .put("part", section.part().name())
                .put("subject", section.subject())
                .put("code", problem.code().name())
                .put("table", Objects.toString(problem.table(), ""))
                .put("message", problem.message())
                .put("fix", problem.fix())
                .putArray("statements");
        finding.statements().forEach(statements::add);
      }
    }
    return json;
  }

  private static String title(Section section) {
    return (section.part().title() + " " + section.subject()).strip();
  }

  private static String severity(Finding finding) {
    return finding.fails() ? "ERROR" : "WARNING";
  }

  private static String count(long number, String noun) {
    return number + " " + noun + (number == 1 ? "" : "s");
  }
}
