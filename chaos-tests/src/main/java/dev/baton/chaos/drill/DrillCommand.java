package dev.baton.chaos.drill;

import dev.baton.chaos.process.Failure;
import dev.baton.chaos.process.Folders;
import dev.baton.chaos.terminal.Screen;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.time.Duration;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** {@code ./baton drill}. */
@Command(
    name = "drill",
    description =
        "Makes faults on real processes under a steady writer, and reports the gap between new rows"
            + " and the rows lost and duplicated. Exits 1 if a check fails or a gap misses its"
            + " target. With --config FILE it drills that running cluster instead.")
public final class DrillCommand implements Callable<Integer> {
  private static final String LISTED = "%-24s %6s  %s%s";
  private static final String SUMMED = "%-24s %9s %7s %12s %6s %11s  %s";
  private static final int MAX_MINUTES = 240;

  @Spec CommandSpec spec = CommandSpec.create();

  @Parameters(paramLabel = "NAME", description = "The drills to run. Default: all but the long.")
  List<String> names = new ArrayList<>();

  @Option(names = "--list", description = "Lists the drills, and runs none.")
  boolean list;

  @Option(names = "--minutes", paramLabel = "N", description = "How long a long drill lasts.")
  Optional<Double> minutes = Optional.empty();

  @Option(
      names = "--seed",
      paramLabel = "S",
      description = "Decides the writer's changes and the soak's faults. Default: 1.")
  long seed = 1;

  @Option(
      names = "--report",
      paramLabel = "FILE",
      description = "Where the HTML goes. Default: a new file in chaos-tests/target/drills.")
  Optional<Path> report = Optional.empty();

  @Override
  public Integer call() {
    if (list) {
      printList(spec.commandLine().getOut());
      return 0;
    }
    List<Drill> drills = chosen();
    Path file = reportFile(drills);
    Screen screen = Screen.standard();
    screen.title("Drills on %d cores".formatted(Runtime.getRuntime().availableProcessors()));
    List<Result> results = new ArrayList<>();
    Site site = new Site(screen, minutes.map(n -> Duration.ofSeconds(Math.round(n * 60))), seed);
    try (site) {
      for (Drill drill : drills) {
        if (names.isEmpty() && !site.canRun(drill)) {
          screen.aside("Leaving out " + drill.name() + ", which needs replicas");
          continue;
        }
        results.add(site.run(drill));
        // Written after each, so that an interrupted run leaves what it has found.
        Folders.write(file, Report.html(results, site.logFindings()));
      }
    }
    Folders.write(file, Report.html(results, site.logFindings()));
    return sumUp(screen, results, site.logFindings(), file) ? 0 : 1;
  }

  private static void printList(PrintWriter out) {
    out.println(LISTED.formatted("drill", "gap", "what happens", ""));
    for (Drill drill : Catalog.all()) {
      String target = drill.target().map(Result::seconds).orElse("");
      String note = drill.isLong() ? " (long: runs only if named)" : "";
      out.println(LISTED.formatted(drill.name(), target, drill.summary(), note));
    }
    out.flush();
  }

  private List<Drill> chosen() {
    List<Drill> drills = Catalog.select(names);
    for (String name : names) {
      if (drills.stream().noneMatch(drill -> drill.name().equals(name))) {
        throw wrongCall("There is no drill '" + name + "'. 'baton drill --list' names them.");
      }
    }
    if (minutes.isPresent() && drills.stream().noneMatch(Drill::isLong)) {
      throw wrongCall("--minutes is for the long drills. Name one, such as 'soak'.");
    }
    if (minutes.filter(n -> !(n >= 0.1 && n <= MAX_MINUTES)).isPresent()) {
      throw wrongCall("--minutes must be between 0.1 and " + MAX_MINUTES + ".");
    }
    return drills;
  }

  /** Creates the file now, so that a bad path shows before the drills, not after them. */
  private Path reportFile(List<Drill> drills) {
    String name = drills.size() == 1 ? drills.get(0).name() : "drills";
    String time =
        DateTimeFormatter.ofPattern("yyyyMMdd-HHmmss", Locale.ROOT)
            .format(LocalDateTime.now(ZoneId.systemDefault()));
    Path folder = Folders.root().resolve("chaos-tests/target/drills");
    Path file = report.orElseGet(() -> Folders.create(folder).resolve(name + "-" + time + ".html"));
    try {
      return Folders.write(file, Report.html(List.of(), List.of()));
    } catch (Failure e) {
      throw wrongCall("Can't write " + file + ". Give --report a file in a folder that exists.");
    }
  }

  private static boolean sumUp(Screen screen, List<Result> results, List<Check> logs, Path file) {
    screen.line("");
    screen.aside(SUMMED.formatted(Result.headings().toArray()));
    results.forEach(result -> screen.line(SUMMED.formatted(result.cells().toArray())));
    logs.forEach(finding -> screen.check(finding.held(), finding.text()));
    screen.line("");
    screen.line("Report: " + file);
    boolean good = logs.isEmpty() && results.stream().allMatch(Result::passed);
    screen.verdict(good, Report.verdict(results, logs));
    return good;
  }

  private ParameterException wrongCall(String message) {
    return new ParameterException(spec.commandLine(), message);
  }
}
