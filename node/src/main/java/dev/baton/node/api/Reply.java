package dev.baton.node.api;

import com.google.protobuf.Message;
import com.sun.net.httpserver.Headers;
import com.sun.net.httpserver.HttpExchange;
import java.io.IOException;
import java.nio.charset.StandardCharsets;

/** An HTTP answer. */
record Reply(int code, String type, String body) {
  static Reply text(int code, String line) {
    return new Reply(code, "text/plain; charset=utf-8", line + "\n");
  }

  static Reply json(Message message) {
    return new Reply(200, "application/json", Json.of(message) + "\n");
  }

  /** Also ends the exchange. */
  void send(HttpExchange exchange) throws IOException {
    try (exchange) {
      Headers headers = exchange.getResponseHeaders();
      headers.set("Content-Type", type);
      headers.set("Cache-Control", "no-store");
      headers.set("X-Content-Type-Options", "nosniff");
      headers.set("Content-Security-Policy", StatusPage.POLICY);
      byte[] bytes = body.getBytes(StandardCharsets.UTF_8);
      if (bytes.length == 0 || exchange.getRequestMethod().equals("HEAD")) {
        exchange.sendResponseHeaders(code, -1);
      } else {
        exchange.sendResponseHeaders(code, bytes.length);
        exchange.getResponseBody().write(bytes);
      }
    }
  }
}
