package dev.baton.node.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.baton.coordinator.problem.Code;
import dev.baton.coordinator.problem.Problem;
import dev.baton.coordinator.problem.ProblemException;
import dev.baton.node.config.Configuration;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.function.Supplier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import picocli.CommandLine;

/** Signals and exit codes need a process of their own. */
@Timeout(60)
class RunCommandTest {
  @TempDir Path folder;
  private Process process;

  @AfterEach
  void stop() {
    process.destroyForcibly();
  }

  @Test
  void sigtermHandsOverAndExitsWithZero() throws Exception {
    launch("healthy");
    await().atMost(Duration.ofSeconds(50)).until(() -> log().contains("INFO running"));
    process.destroy();
    assertThat(process.waitFor()).isZero();
    assertThat(log()).containsExactly("INFO running", "INFO closed");
  }

  @Test
  void aRefusedStartIsOneMessageAndTwo() throws Exception {
    launch("denied");
    assertThat(process.waitFor()).isEqualTo(2);
    assertThat(log()).containsExactly("ERROR ACCESS_DENIED: wrong password. Mend it.");
  }

  @Test
  void aFatalProblemClosesTheNodeAndExitsWithOne() throws Exception {
    launch("doomed");
    assertThat(process.waitFor()).isEqualTo(1);
    assertThat(log()).containsExactly("ERROR EPOCH_TAKEN: taken. Stop it.", "INFO closed");
  }

  private void launch(String id) throws IOException {
    Path config = Files.writeString(folder.resolve("shop.yaml"), LoggingTest.CONFIG);
    process =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-cp",
                System.getProperty("java.class.path"),
                Hosted.class.getName(),
                "--config=" + config,
                "--node-id=" + id)
            .redirectErrorStream(true)
            .redirectOutput(folder.resolve("log").toFile())
            .start();
  }

  /** The lines without their time, and without the JVM's notes about its environment. */
  private List<String> log() throws IOException {
    return Files.readAllLines(folder.resolve("log")).stream()
        .filter(line -> !line.contains("Picked up "))
        .map(line -> line.substring(line.indexOf(' ') + 1))
        .toList();
  }

  /** Hosts a node whose id says how it behaves. */
  static final class Hosted {
    private static final Logger LOG = LoggerFactory.getLogger(Hosted.class);

    public static void main(String[] args) {
      System.exit(new CommandLine(new RunCommand(Hosted::start)).execute(args));
    }

    private static RunCommand.Running start(
        Configuration configuration, Supplier<Configuration> reader) {
      String id = configuration.settings().node().id().value();
      java.util.logging.Logger.getLogger("io.grpc").severe("noise");
      if (id.equals("denied")) {
        throw new ProblemException(Code.ACCESS_DENIED, "wrong password", "Mend it.");
      }
      return new RunCommand.Running(
          () -> {
            if (id.equals("healthy")) {
              LOG.info("running");
              new CountDownLatch(1).await();
            }
            return Problem.of(Code.EPOCH_TAKEN, "taken", "Stop it.");
          },
          () -> LOG.info("closed"));
    }
  }
}
