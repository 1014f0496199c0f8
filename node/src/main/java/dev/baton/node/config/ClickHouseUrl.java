package dev.baton.node.config;

import java.net.URI;
import java.net.URISyntaxException;
import java.util.List;
import java.util.Locale;
import java.util.Objects;

/**
 * An HTTP or JDBC address of ClickHouse.
 *
 * @param server as {@code http(s)://host:port}
 * @param database from the path; empty if there is none
 * @param tuned whether it has parameters that Baton ignores
 */
record ClickHouseUrl(URI server, String database, boolean tuned) {
  private static final String SSL = "(ssl=(true|false))?";
  private static final String EXAMPLE = "Write it as http://host:8123 or https://host:8443.";

  static ClickHouseUrl parse(String text) {
    String bare = text.replaceFirst("(?i)^jdbc:(clickhouse|ch):", "");
    boolean jdbc = !bare.equals(text);
    if (text.contains("@")) {
      throw new BadValue("holds a user or password. Move them to their own keys.");
    }
    URI url;
    try {
      url = new URI(jdbc && bare.startsWith("//") ? "http:" + bare : bare);
    } catch (URISyntaxException e) {
      throw new BadValue("is not a URL. " + EXAMPLE);
    }
    String scheme = Objects.toString(url.getScheme(), "").toLowerCase(Locale.ROOT);
    if (!scheme.matches("https?") || url.getFragment() != null) {
      throw new BadValue("is not an HTTP URL. " + EXAMPLE);
    }
    if (url.getHost() == null) {
      throw new BadValue("has no valid host name; a URL's can't hold an underscore. " + EXAMPLE);
    }
    List<String> parameters =
        List.of(Objects.toString(url.getQuery(), "").toLowerCase(Locale.ROOT).split("&"));
    if (parameters.stream().anyMatch(it -> it.matches("(user|password)=.*"))) {
      throw new BadValue("holds a user or password. Move them to their own keys.");
    }
    // Drivers' URLs carry their tuning too. A certificate is verified whatever they say.
    if (!jdbc && !parameters.stream().allMatch(it -> it.matches(SSL))) {
      throw new BadValue("has parameters other than ssl=true. Remove them.");
    }
    boolean secure = scheme.equals("https") || parameters.contains("ssl=true");
    int port = url.getPort() == -1 && jdbc ? (secure ? 8443 : 8123) : url.getPort();
    if (port < 1 || port > 65535) {
      throw new BadValue("has no valid port. " + EXAMPLE);
    }
    return new ClickHouseUrl(
        URI.create((secure ? "https://" : "http://") + url.getHost() + ":" + port),
        url.getPath().replaceAll("^/|/$", ""),
        !parameters.stream().allMatch(it -> it.matches(SSL)));
  }
}
