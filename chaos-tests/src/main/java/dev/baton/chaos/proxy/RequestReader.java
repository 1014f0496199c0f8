package dev.baton.chaos.proxy;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.google.common.base.Splitter;
import dev.baton.chaos.process.Address;
import java.io.BufferedInputStream;
import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Reads the HTTP/1.1 requests of one connection. */
final class RequestReader {
  private static final int MAX_LINE = 1 << 20;
  private static final int MAX_BODY = 1 << 30;

  private final Address via;
  private final InputStream in;
  private final OutputStream out;

  RequestReader(Address via, InputStream in, OutputStream out) {
    this.via = via;
    this.in = new BufferedInputStream(in, Proxy.BUFFER);
    this.out = out;
  }

  /** Throws if the connection ends first, so half a request goes nowhere. */
  Request next() throws IOException {
    List<String> start = Splitter.on(' ').splitToList(line());
    if (start.size() != 3) {
      throw new IOException("Not an HTTP request");
    }
    Map<String, String> headers = headers();
    if ("100-continue".equalsIgnoreCase(headers.get("Expect"))) {
      out.write("HTTP/1.1 100 Continue\r\n\r\n".getBytes(ISO_8859_1));
    }
    byte[] body =
        "chunked".equalsIgnoreCase(headers.get("Transfer-Encoding"))
            ? chunks()
            : bytes(Integer.parseInt(headers.getOrDefault("Content-Length", "0")));
    return new Request(via, start.get(0), start.get(1), headers, body);
  }

  private Map<String, String> headers() throws IOException {
    Map<String, String> headers = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    for (String line = line(); !line.isEmpty(); line = line()) {
      List<String> parts = Splitter.on(':').limit(2).trimResults().splitToList(line);
      headers.merge(parts.get(0), parts.get(parts.size() - 1), (a, b) -> a + ", " + b);
    }
    return headers;
  }

  private byte[] chunks() throws IOException {
    ByteArrayOutputStream body = new ByteArrayOutputStream();
    while (body.size() < MAX_BODY) {
      int size = Integer.parseInt(Splitter.on(';').splitToList(line()).get(0), 16);
      if (size == 0) {
        var unusedTrailers = headers();
        return body.toByteArray();
      }
      body.write(bytes(size));
      var unusedLineBreak = line();
    }
    throw new IOException("The request is too large");
  }

  private byte[] bytes(int count) throws IOException {
    byte[] bytes = in.readNBytes(count);
    if (bytes.length < count) {
      throw new EOFException();
    }
    return bytes;
  }

  private String line() throws IOException {
    StringBuilder line = new StringBuilder();
    for (int next = in.read(); next != '\n'; next = in.read()) {
      if (next < 0 || line.length() > MAX_LINE) {
        throw new EOFException();
      }
      line.append((char) next);
    }
    return line.toString().strip();
  }
}
