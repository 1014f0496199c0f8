package dev.baton.node.check;

import dev.baton.coordinator.problem.Code;
import dev.baton.coordinator.problem.Problem;
import dev.baton.node.config.StreamName;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * What was found of one file, one server, or the tables.
 *
 * @param subject which one it is
 * @param note what was seen, or why nothing was tested
 * @param statements those that Baton would run
 */
public record Section(
    Part part,
    String subject,
    String note,
    Result result,
    List<Finding> findings,
    List<String> statements) {
  /** What a section is about. */
  public enum Part {
    FILE("File"),
    MYSQL("MySQL"),
    KEEPER("Keeper"),
    CLICKHOUSE("ClickHouse"),
    LEDGER("Ledger"),
    TABLES("Tables"),
    RULES("Rules"),
    VIEWS("Views"),
    CONNECTOR("Connector"),
    IMPORT("Import");

    private final String title;

    Part(String title) {
      this.title = title;
    }

    public String title() {
      return title;
    }
  }

  /** How a section ended. */
  public enum Result {
    OK,
    WARNING,
    FAILED,
    UNREACHABLE,
    SKIPPED
  }

  static Section of(Part part, String subject, String note, List<Finding> findings) {
    Result result = findings.isEmpty() ? Result.OK : Result.WARNING;
    if (findings.stream().anyMatch(Finding::fails)) {
      result = Result.FAILED;
    }
    return new Section(part, subject, note, result, List.copyOf(findings), List.of());
  }

  /** Names the source in what is its own. */
  Section of(StreamName stream) {
    return !stream.sharesTargets() || part == Part.KEEPER || part == Part.CLICKHOUSE
        ? this
        : new Section(
            part, (stream.prefix() + " " + subject).strip(), note, result, findings, statements);
  }

  Section showing(List<String> shown) {
    return new Section(part, subject, note, result, findings, List.copyOf(shown));
  }

  /** With one more finding, if there is one. */
  Section with(Optional<Finding> more) {
    return more.isEmpty()
        ? this
        : of(part, subject, note, Stream.concat(findings.stream(), more.stream()).toList());
  }

  /** Of a server that could not be used at all. One that refuses Baton has been reached. */
  static Section unusable(Part part, String subject, Problem problem) {
    boolean silent = problem.code().severity() != Code.Severity.HALTED;
    // The node's own advice is to wait, which helps nobody who sets it up.
    Problem told =
        silent && problem.fix().startsWith("Baton keeps trying")
            ? Problem.of(
                problem.code(),
                problem.message(),
                part == Part.CLICKHOUSE
                    ? "Check that the address names the HTTP port, usually 8123 or 8443, and that the server is up and well."
                    : "Check the address, and that the server is up and well.")
            : problem;
    return new Section(
        part,
        subject,
        "",
        silent ? Result.UNREACHABLE : Result.FAILED,
        List.of(Finding.error(told)),
        List.of());
  }

  static Section skipped(Part part, String why) {
    return new Section(part, "", why, Result.SKIPPED, List.of(), List.of());
  }
}
