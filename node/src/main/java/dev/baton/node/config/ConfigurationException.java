package dev.baton.node.config;

import java.util.List;

/** The settings can't be used. The message has one line for each mistake, and holds no secret. */
public final class ConfigurationException extends RuntimeException {
  private static final long serialVersionUID = 1;

  public ConfigurationException(String mistake) {
    super(mistake);
  }

  ConfigurationException(List<String> mistakes) {
    super(String.join("\n", mistakes));
  }
}
