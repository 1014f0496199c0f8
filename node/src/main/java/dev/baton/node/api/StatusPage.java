package dev.baton.node.api;

import com.google.common.io.Resources;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.Map;
import java.util.Optional;

/** The files of the status page. They hold no data: the page asks for it, as any client does. */
final class StatusPage {
  /** Nothing from outside, nothing inline, and no way for a string to become markup. */
  static final String POLICY =
      "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self';"
          + " base-uri 'none'; form-action 'none'; frame-ancestors 'none';"
          + " require-trusted-types-for 'script'";

  private record File(String name, String type) {}

  private static final Map<String, File> FILES =
      Map.of(
          "/", new File("index.html", "text/html"),
          "/page/style.css", new File("style.css", "text/css"),
          "/page/icon.svg", new File("icon.svg", "image/svg+xml"),
          "/page/main.js", new File("main.js", "text/javascript"),
          "/page/views.js", new File("views.js", "text/javascript"),
          "/page/chart.js", new File("chart.js", "text/javascript"),
          "/page/format.js", new File("format.js", "text/javascript"));

  private StatusPage() {}

  static Optional<Reply> at(String path) {
    return Optional.ofNullable(FILES.get(path))
        .map(file -> new Reply(200, file.type() + "; charset=utf-8", read(file.name())));
  }

  private static String read(String name) {
    try {
      return Resources.toString(
          Resources.getResource(StatusPage.class, "page/" + name), StandardCharsets.UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
