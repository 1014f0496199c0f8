package dev.baton.chaos.proxy;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.EOFException;
import java.io.IOException;
import java.util.Locale;

/** A whole HTTP response, a character for each byte, with its body framed as it came. */
record Answer(String head, String body) {
  static Answer parse(byte[] bytes) throws IOException {
    String text = new String(bytes, ISO_8859_1);
    int end = text.indexOf("\r\n\r\n");
    if (end < 0) {
      throw new EOFException("The server closed the connection without an answer");
    }
    return new Answer(text.substring(0, end), text.substring(end + 4));
  }

  static Answer error(int code, String message) {
    String text = "Code: " + code + ". DB::Exception: " + message + "\n";
    String body = new String(text.getBytes(UTF_8), ISO_8859_1);
    return new Answer(
        String.join(
            "\r\n",
            "HTTP/1.1 500 Internal Server Error",
            "Content-Type: text/plain; charset=UTF-8",
            "X-ClickHouse-Exception-Code: " + code,
            "Content-Length: " + body.length()),
        body);
  }

  static Answer page(String html) {
    return new Answer(
        "HTTP/1.1 200 OK\r\nContent-Type: text/html\r\nContent-Length: " + html.length(), html);
  }

  /** Whether a client can tell where it ends. ClickHouse breaks an answer off to show an error. */
  boolean isComplete() {
    String headers = head.toLowerCase(Locale.ROOT) + "\r\n";
    return headers.contains("transfer-encoding: chunked")
        ? body.equals("0\r\n\r\n") || body.endsWith("\r\n0\r\n\r\n")
        : headers.contains("content-length: " + body.length() + "\r\n");
  }

  byte[] bytes(boolean keepAlive) {
    String connection = "\r\nConnection: " + (keepAlive ? "Keep-Alive" : "Close");
    return (head.replaceAll("(?i)\r\nconnection:[^\r]*", "") + connection + "\r\n\r\n" + body)
        .getBytes(ISO_8859_1);
  }
}
