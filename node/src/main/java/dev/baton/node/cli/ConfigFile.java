package dev.baton.node.cli;

import dev.baton.node.config.Configuration;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Option;

/** The options of the commands that can't do without a configuration. */
final class ConfigFile {
  @Option(
      names = "--config",
      required = true,
      paramLabel = "FILE",
      description =
          "The cluster's configuration as YAML or .properties, or that of Altinity's connector.")
  Path path = Path.of("");

  @Option(names = "--set", paramLabel = "KEY=VALUE", description = "Overrides a key of the file.")
  List<String> overrides = new ArrayList<>();

  Configuration read() {
    return Configuration.read(path, overrides);
  }
}
