package dev.baton.node.api;

import com.sun.net.httpserver.Filter;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpsExchange;
import java.io.IOException;
import java.util.Objects;

/** Turns away HTTP requests that are too large, or lack the client certificate that they need. */
final class HttpDoor extends Filter {
  /** Of the URL and the headers together, and again of the body, which no route reads. */
  static final int MAX_BYTES = 16 << 10;

  private final Gate gate;

  HttpDoor(Gate gate) {
    this.gate = gate;
  }

  @Override
  public void doFilter(HttpExchange exchange, Chain routes) throws IOException {
    String path = Objects.toString(exchange.getRequestURI().getRawPath(), "");
    if (headBytes(exchange) > MAX_BYTES) {
      refuse(exchange, 431, "The URL and headers are over 16 KiB. Send fewer.");
    } else if (exchange.getRequestBody().readNBytes(MAX_BYTES + 1).length > MAX_BYTES) {
      refuse(exchange, 413, "The body is over 16 KiB. Send none: this port only reads.");
    } else if (!HttpRoutes.OPEN.contains(path)
        && !gate.knows(exchange instanceof HttpsExchange https ? https.getSSLSession() : null)) {
      refuse(exchange, 403, Gate.NO_CERTIFICATE);
    } else {
      routes.doFilter(exchange);
    }
  }

  @Override
  public String description() {
    return "size limits and client certificates";
  }

  private static long headBytes(HttpExchange exchange) {
    return exchange.getRequestURI().toString().length()
        + exchange.getRequestHeaders().entrySet().stream()
            .mapToLong(
                header -> header.getKey().length() + String.join("", header.getValue()).length())
            .sum();
  }

  private static void refuse(HttpExchange exchange, int code, String why) throws IOException {
    exchange.getResponseHeaders().set("Connection", "close");
    Reply.text(code, why).send(exchange);
  }
}
