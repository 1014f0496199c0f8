package dev.baton.chaos.terminal;

import java.io.PrintStream;
import java.time.Duration;
import java.util.Locale;

/** Prints a command's story. Colour and the line that updates itself are for terminals only. */
public final class Screen {
  private static final String INDENT = "   ";
  private static final String CLEAR_LINE = "\r\033[K";

  private final PrintStream out;
  private final boolean terminal;
  private final boolean colour;
  private int steps;

  Screen(PrintStream out, boolean terminal, boolean colour) {
    this.out = out;
    this.terminal = terminal;
    this.colour = colour;
  }

  public static Screen standard() {
    // Set by ./baton: not every Java version can tell.
    boolean terminal = Boolean.getBoolean("baton.terminal");
    boolean colour = terminal && System.getenv().getOrDefault("NO_COLOR", "").isEmpty();
    return new Screen(System.out, terminal, colour);
  }

  public static String count(long number) {
    return String.format(Locale.ROOT, "%,d", number);
  }

  public static String seconds(Duration duration) {
    return String.format(Locale.ROOT, "%.1f s", duration.toMillis() / 1000.0);
  }

  public void title(String text) {
    print(paint("1", text));
  }

  /** Begins the next numbered part. */
  public void step(String text) {
    print("");
    title(++steps + ". " + text);
  }

  public void line(String text) {
    print(text.isEmpty() ? "" : INDENT + text);
  }

  /** A line of lesser interest. */
  public void aside(String text) {
    line(paint("2", text));
  }

  /** Shows a line until the next is printed. A file never gets it. */
  public void live(String text) {
    if (terminal) {
      out.print(CLEAR_LINE + INDENT + text);
      out.flush();
    }
  }

  public void good(String text) {
    line(paint("32", "✓ ") + text);
  }

  /** Prints whether something held, and returns that. */
  public boolean check(boolean held, String text) {
    line((held ? paint("32", "✓ ") : paint("31", "✗ ")) + text);
    return held;
  }

  /** Tells of a fault that is made on purpose. */
  public void fault(String text) {
    line(paint("33", "! " + text));
  }

  public void verdict(boolean good, String text) {
    print("");
    print(paint(good ? "1;32" : "1;31", text));
  }

  private String paint(String style, String text) {
    return colour ? "\033[" + style + "m" + text + "\033[0m" : text;
  }

  private void print(String text) {
    out.println(terminal ? CLEAR_LINE + text : text);
  }
}
