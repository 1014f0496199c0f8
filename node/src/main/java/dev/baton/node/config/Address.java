package dev.baton.node.config;

import java.net.URI;
import java.net.URISyntaxException;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A TCP endpoint. An IPv6 host is held without brackets. */
public record Address(String host, int port) {
  private static final Pattern HOST_AND_PORT =
      Pattern.compile("(?:([\\w.-]+)|\\[([\\p{XDigit}:.]+(?:%\\w+)?)])(?::(\\d{1,5}))?");
  private static final Pattern BARE_IPV6 =
      Pattern.compile("(\\p{XDigit}{0,4}:){2,7}\\p{XDigit}{0,4}");

  /** Reads {@code host}, {@code host:port} or {@code [IPv6]:port}; absent if it is none of them. */
  public static Optional<Address> parse(String text, int defaultPort) {
    Matcher parts =
        HOST_AND_PORT.matcher(BARE_IPV6.matcher(text).matches() ? "[" + text + "]" : text);
    if (!parts.matches()) {
      return Optional.empty();
    }
    String host = parts.group(1) != null ? parts.group(1) : parts.group(2);
    int port = parts.group(3) != null ? Integer.parseInt(parts.group(3)) : defaultPort;
    return port >= 1 && port <= 65535 ? Optional.of(new Address(host, port)) : Optional.empty();
  }

  /** gRPC takes only such hosts: no underscores, for one. */
  public boolean fitsInUrl() {
    try {
      return new URI("//" + this).getHost() != null;
    } catch (URISyntaxException e) {
      return false;
    }
  }

  @Override
  public String toString() {
    return (host.contains(":") ? "[" + host + "]" : host) + ":" + port;
  }
}
