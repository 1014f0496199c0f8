package dev.baton.node.util;

import java.util.Objects;

/**
 * The source that a thread works for, for the log. The threads that it starts work for the same.
 */
public final class LogScope {
  private static final InheritableThreadLocal<String> SOURCE = new InheritableThreadLocal<>();

  private LogScope() {}

  /** Empty unless it is one of several. */
  public static String source() {
    return Objects.toString(SOURCE.get(), "");
  }

  public static void run(String source, Runnable work) {
    String before = source();
    SOURCE.set(source);
    try {
      work.run();
    } finally {
      SOURCE.set(before);
    }
  }
}
