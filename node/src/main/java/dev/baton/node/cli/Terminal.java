package dev.baton.node.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintWriter;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.Help.Ansi;

/**
 * A command's streams and environment. All that is printed through it is made harmless.
 *
 * @param interactive whether a person watches, so that the screen may be redrawn
 */
record Terminal(
    BufferedReader in,
    PrintWriter out,
    PrintWriter err,
    Map<String, String> environment,
    boolean interactive) {
  @SuppressWarnings("SystemConsoleNull") // Where it is never null, picocli asks for a terminal.
  static Terminal system() {
    return new Terminal(
        new BufferedReader(new InputStreamReader(System.in, UTF_8)),
        // Not System.out, which would hide that the reader of a pipe has left.
        new PrintWriter(new FileOutputStream(FileDescriptor.out), true, UTF_8),
        new PrintWriter(System.err, true, UTF_8),
        System.getenv(),
        // A script may force colours, and must still not be made to wait.
        System.console() != null && Ansi.AUTO.enabled());
  }

  void print(List<String> lines) {
    lines.forEach(line -> out.println(Text.printable(line)));
  }

  void complain(String message) {
    message.lines().forEach(line -> err.println(Text.printable(line)));
  }

  /** Returns only if the answer is yes. */
  void confirm(String question) throws IOException {
    err.print(Text.printable(question) + " [y/N] ");
    err.flush();
    String answer = in.readLine();
    if (answer == null) {
      err.println();
      throw new Failure(Failure.WRONG_CALL, "No answer, so nothing was changed. Add --yes.");
    }
    if (!answer.strip().matches("(?i)y|yes")) {
      throw new Failure(Failure.BAD_ANSWER, "Nothing was changed.");
    }
  }
}
