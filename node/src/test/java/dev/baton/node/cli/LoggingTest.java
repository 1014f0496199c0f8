package dev.baton.node.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import ch.qos.logback.classic.LoggerContext;
import ch.qos.logback.classic.util.LogbackMDCAdapter;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.baton.node.config.Configuration;
import dev.baton.node.util.LogScope;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LoggingTest {
  static final String CONFIG =
      """
      name: shop
      node.id: n1
      database.hostname: db
      database.user: baton
      database.password: hunter2
      clickhouse.server.urls: http://ch:8123
      """;

  private final LoggerContext context = new LoggerContext();
  private final ByteArrayOutputStream out = new ByteArrayOutputStream();
  @TempDir Path folder;

  @Test
  void anEventIsOneLineAndLibrariesAreSilent() throws IOException {
    configure("log.level=debug");
    context.getLogger("dev.baton.X").info("table {}", "a\n2020 ERROR \033[0m");
    context.getLogger("dev.baton.X").warn("lost", new IOException("reset"));
    context.getLogger("dev.baton.X").error("bug", new IllegalStateException("oops"));
    context.getLogger("dev.baton.X").trace("batch");
    context.getLogger("org.apache.zookeeper.ClientCnxn").error("noise");
    assertThat(out.toString(UTF_8).lines())
        .satisfiesExactly(
            line ->
                assertThat(line)
                    .matches("[-\\d]+T[:.\\d]+Z INFO .*")
                    .endsWith(" table a\\n2020 ERROR \\u001b[0m"),
            line -> assertThat(line).endsWith(" WARN lost: reset"),
            line -> assertThat(line).contains("IllegalStateException: oops\\n\\tat "));
  }

  @Test
  void atTraceLibrariesSpeakButKeepSecrets() throws IOException {
    configure("log.level=trace");
    context.getLogger("io.debezium.X").info("url?password=hunter2", new IOException("hunter2"));
    context.getLogger("org.apache.hc.client5.http.wire").debug("Authorization: Basic aHVudGVyMg==");
    assertThat(out.toString(UTF_8))
        .hasLineCount(1)
        .endsWith("INFO io.debezium.X: url?password=(secret): (secret)\n");
  }

  @Test
  void jsonKeepsTheMessage() throws IOException {
    configure("log.format=json");
    String message = "\"café\"\n\\ \u009b";
    context.getLogger("dev.baton.X").warn(message);
    JsonNode event = new ObjectMapper().readTree(out.toByteArray());
    assertThat(out.toString(UTF_8)).hasLineCount(1).doesNotContain("\u009b");
    assertThat(event.get("level").asText()).isEqualTo("WARN");
    assertThat(event.get("message").asText()).isEqualTo(message);
  }

  @Test
  void theLogOutlivesAReload() throws IOException {
    Path log = folder.resolve("log");
    Configuration configuration =
        Configuration.read(Files.writeString(folder.resolve("shop.yaml"), CONFIG), List.of());
    context.setMDCAdapter(new LogbackMDCAdapter());
    try (OutputStream file = Files.newOutputStream(log)) {
      Logging.configure(context, configuration, file);
      Logging.configure(context, configuration, file);
      LogScope.run("eu", () -> context.getLogger("dev.baton.X").info("reloaded"));
    }
    assertThat(Files.readString(log)).endsWith(" INFO [eu] reloaded\n");
  }

  private void configure(String override) throws IOException {
    Path file = Files.writeString(folder.resolve("shop.yaml"), CONFIG);
    context.setMDCAdapter(new LogbackMDCAdapter());
    Logging.configure(context, Configuration.read(file, List.of(override)), out);
  }
}
