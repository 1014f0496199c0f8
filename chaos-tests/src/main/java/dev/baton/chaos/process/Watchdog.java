package dev.baton.chaos.process;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.util.concurrent.Uninterruptibles;
import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Path;
import java.time.Duration;

/**
 * A shell that reads from a pipe what to clean up, and does so when the pipe closes. The kernel
 * closes it even when this JVM is killed, which no shutdown hook would notice.
 */
final class Watchdog {
  private static final String SCRIPT =
      """
      trap '' INT HUP TERM QUIT
      pids=' '
      while read -r verb what; do
        case $verb in
          kill) pids="$pids$what " ;;
          spare) pids="${pids%% $what *} ${pids#* $what }" ;;
          remove) set -- "$@" "$what" ;;
        esac
      done
      kill -KILL $pids
      for pid in $pids; do
        for try in 1 2 3 4 5 6 7 8 9 10; do kill -0 $pid && sleep 0.1; done
      done
      rm -rf -- "$@"
      """;
  private static final Process SHELL = start();
  private static boolean closed;

  private Watchdog() {}

  static void killAtExit(long pid) {
    if (!send("kill " + pid)) {
      throw new Failure("This command is ending, and starts nothing more");
    }
  }

  /** Forgets a process that has ended, since its pid may become another's. */
  static void spare(long pid) {
    send("spare " + pid);
  }

  static void removeAtExit(Path folder) {
    send("remove " + folder.toAbsolutePath());
  }

  private static synchronized boolean send(String line) {
    if (closed) {
      return false;
    }
    try {
      SHELL.getOutputStream().write((line + "\n").getBytes(UTF_8));
      SHELL.getOutputStream().flush();
      return true;
    } catch (IOException e) {
      throw new Failure("The watchdog is gone", e);
    }
  }

  private static Process start() {
    try {
      Process shell =
          new ProcessBuilder("/bin/sh", "-c", SCRIPT, "baton-watchdog")
              .redirectOutput(Redirect.DISCARD)
              .redirectError(Redirect.DISCARD)
              .start();
      Runtime.getRuntime().addShutdownHook(new Thread(Watchdog::finish, "watchdog"));
      return shell;
    } catch (IOException e) {
      throw new Failure("Can't start /bin/sh", e);
    }
  }

  /** On an orderly exit, everything is gone before the prompt returns. */
  private static synchronized void finish() {
    closed = true;
    try {
      SHELL.getOutputStream().close();
    } catch (IOException e) {
      throw new Failure("The watchdog is gone", e);
    }
    for (int i = 0; i < 1000 && SHELL.isAlive(); i++) {
      Uninterruptibles.sleepUninterruptibly(Duration.ofMillis(20));
    }
  }
}
