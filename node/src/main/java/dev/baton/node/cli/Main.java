package dev.baton.node.cli;

import dev.baton.node.api.Connection;
import dev.baton.node.config.ConfigurationException;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.util.List;
import java.util.Properties;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.IVersionProvider;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ScopeType;
import picocli.CommandLine.UnmatchedArgumentException;

/** The {@code baton} program. */
@Command(
    name = "baton",
    description = "Replicates MySQL to ClickHouse: highly available, exactly once.",
    scope = ScopeType.INHERIT,
    mixinStandardHelpOptions = true,
    sortOptions = false,
    versionProvider = Main.Version.class,
    exitCodeListHeading = "Exit codes:%n",
    exitCodeList = {
      "0:fine",
      "1:it ran, and the answer is bad or came too late",
      "2:wrong call or configuration",
      "3:no node can be reached"
    })
public final class Main {
  @Command(name = "position", description = "Changes where the stream stands.")
  static final class Position {}

  @Command(name = "view", description = "Builds materialized views that stay exact.")
  static final class View {}

  private Main() {}

  public static void main(String[] args) {
    if (args.length == 0 || !args[0].equals("run")) {
      Logging.silence();
    }
    Terminal terminal = Terminal.system();
    List<Object> all = commands(terminal);
    // Reading the options of all commands takes longer than asking a cluster.
    List<Object> named =
        all.stream()
            .filter(
                it -> it instanceof ClusterCommand && args.length > 0 && nameOf(it).equals(args[0]))
            .toList();
    int code = commandLine(terminal, named.isEmpty() ? all : named).execute(args);
    if (!named.isEmpty()) {
      Connection.closeAll();
    }
    System.exit(code);
  }

  static CommandLine commandLine(Terminal terminal) {
    return commandLine(terminal, commands(terminal));
  }

  private static List<Object> commands(Terminal terminal) {
    return List.of(
        new RunCommand(),
        new CheckCommand(terminal),
        new ImportCommand(terminal),
        new StatusCommand(terminal),
        new WaitCommand(terminal),
        new HistoryCommand(terminal),
        new SwitchoverCommand(terminal),
        new PauseCommand(terminal),
        new ResumeCommand(terminal),
        new ResyncCommand(terminal),
        new VerifyCommand(terminal),
        new ReloadCommand(terminal),
        new View(),
        new DrillCommand(terminal),
        new Position(),
        new SkipCommand(terminal),
        new CompletionCommand(),
        new HelpCommand());
  }

  private static String nameOf(Object command) {
    return command.getClass().getAnnotation(Command.class).name();
  }

  private static CommandLine commandLine(Terminal terminal, List<Object> commands) {
    CommandLine main = new CommandLine(new Main());
    for (Object command : commands) {
      CommandLine line = new CommandLine(command);
      if (command instanceof Position) {
        line.addSubcommand(new PositionSetCommand(terminal));
      } else if (command instanceof View) {
        line.addSubcommand(new ViewCreateCommand(terminal));
      }
      main.addSubcommand(line);
    }
    return main.registerConverter(Duration.class, Durations::parse)
        .setCaseInsensitiveEnumValuesAllowed(true)
        .setOverwrittenOptionsAllowed(true)
        .setExpandAtFiles(false)
        .setOut(terminal.out())
        .setErr(terminal.err())
        .setParameterExceptionHandler((e, args) -> wrongCall(e, terminal))
        .setExecutionExceptionHandler((e, command, parsed) -> failed(e, terminal));
  }

  private static int wrongCall(ParameterException e, Terminal terminal) {
    // A mistyped --set leaves its KEY=VALUE among the arguments that the message quotes.
    terminal.complain(String.valueOf(e.getMessage()).replaceFirst("(?s)('[^'=]*)=.*", "$1=...'"));
    CommandLine command = e.getCommandLine();
    if (command.getSubcommands().isEmpty()) {
      terminal.complain("See \"" + command.getCommandSpec().qualifiedName() + " --help\".");
    } else if (!UnmatchedArgumentException.printSuggestions(e, terminal.err())) {
      command.usage(terminal.err());
    }
    return Failure.WRONG_CALL;
  }

  private static int failed(Exception e, Terminal terminal) throws Exception {
    if (!(e instanceof Failure || e instanceof ConfigurationException)) {
      throw e;
    }
    terminal.complain(String.valueOf(e.getMessage()));
    return e instanceof Failure failure ? failure.exitCode() : Failure.WRONG_CALL;
  }

  /** From the description that Maven puts into the jar. */
  static final class Version implements IVersionProvider {
    @Override
    public String[] getVersion() throws IOException {
      Properties pom = new Properties();
      try (InputStream in =
          Main.class.getResourceAsStream("/META-INF/maven/dev.baton/baton-node/pom.properties")) {
        if (in != null) {
          pom.load(in);
        }
      }
      return new String[] {"baton " + pom.getProperty("version", "(not packaged)")};
    }
  }
}
