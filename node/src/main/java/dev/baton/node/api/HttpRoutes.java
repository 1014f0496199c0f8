package dev.baton.node.api;

import dev.baton.coordinator.election.Member;
import dev.baton.coordinator.election.NodeId;
import dev.baton.coordinator.election.Roster;
import io.grpc.Context;
import io.grpc.netty.shaded.io.netty.handler.codec.http.HttpMethod;
import io.grpc.netty.shaded.io.netty.handler.codec.http.HttpRequest;
import io.grpc.netty.shaded.io.netty.handler.codec.http.QueryStringDecoder;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.nio.charset.StandardCharsets;
import java.util.Base64;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import javax.net.ssl.SSLSession;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The HTTP API, which only reads. */
record HttpRoutes(
    NodeId self,
    Authenticator authenticator,
    Routes routes,
    PrometheusMeterRegistry metrics,
    HttpHistory history) {
  private static final Logger LOG = LoggerFactory.getLogger(HttpRoutes.class);
  private static final String BASIC = "Basic ";
  private static final Pattern SOURCE = Pattern.compile("[?&]source=([^&]*)");

  /** These need no token or certificate, and never block. */
  private static final Set<String> HEALTH_CHECKS = Set.of("/liveness", "/readiness", "/leader");

  HttpRoutes(
      NodeId self, Authenticator authenticator, Routes routes, PrometheusMeterRegistry metrics) {
    this(self, authenticator, routes, metrics, new HttpHistory(routes));
  }

  static boolean isHealthCheck(HttpRequest request) {
    return HEALTH_CHECKS.contains(pathOf(request));
  }

  Reply reply(HttpRequest request, @Nullable SSLSession session) {
    String path = pathOf(request);
    if (!isHealthCheck(request) && !authenticator.knows(session)) {
      return Reply.text(403, Authenticator.NO_CERTIFICATE);
    }
    if (!isHealthCheck(request)
        && !authenticator.admits(asBearer(request.headers().get("Authorization")))) {
      return Reply.text(401, Authenticator.REFUSAL);
    }
    if (!request.method().equals(HttpMethod.GET)) {
      return Reply.text(405, "Only GET is served. Commands go through gRPC.");
    }
    Context named = SourceHeader.context(sourceOf(request));
    Context before = named.attach();
    try {
      return get(path);
    } catch (Refusal unknownSource) {
      return Reply.text(404, "There is no such source. /cluster lists them.");
    } catch (RuntimeException e) {
      LOG.error("GET {} failed unexpectedly", path, e);
      return Reply.text(500, "The request met a bug in Baton. See the node's log.");
    } finally {
      named.detach(before);
    }
  }

  private static String pathOf(HttpRequest request) {
    return new QueryStringDecoder(request.uri()).rawPath();
  }

  private static String sourceOf(HttpRequest request) {
    return SOURCE.matcher(request.uri()).results().findFirst().map(it -> it.group(1)).orElse("");
  }

  private Reply get(String path) {
    return switch (path) {
      case "/liveness" -> Reply.text(200, "alive");
      case "/readiness" -> readiness();
      case "/leader" ->
          routes.chosen().stream().anyMatch(it -> it.operations().leading())
              ? Reply.text(200, "leader")
              : Reply.text(503, "not the leader");
      case "/cluster" -> Reply.json(routes.status());
      case "/history" -> history.get();
      case "/metrics" ->
          new Reply(200, "text/plain; version=0.0.4; charset=utf-8", metrics.scrape());
      default ->
          StatusPage.at(path)
              .orElseGet(
                  () ->
                      Reply.text(
                          404,
                          "Try /, /cluster, /history, /metrics, /leader, /readiness or /liveness."));
    };
  }

  /** A browser can send the token only as a password. The user's name is passed over. */
  private static @Nullable String asBearer(@Nullable String header) {
    if (header == null || !header.regionMatches(true, 0, BASIC, 0, BASIC.length())) {
      return header;
    }
    try {
      byte[] login = Base64.getDecoder().decode(header.substring(BASIC.length()).strip());
      String[] pair = new String(login, StandardCharsets.UTF_8).split(":", 2);
      return pair.length == 2 ? Authenticator.SCHEME + pair[1] : null;
    } catch (IllegalArgumentException notBase64) {
      return null;
    }
  }

  /**
   * A rolling restart may go on once this node leads each source, or could take it over. It need
   * not wait for one of several that no node can reach.
   */
  private Reply readiness() {
    List<Routes.Route> all = routes.chosen();
    List<Roster> followed =
        all.stream().filter(it -> !it.operations().leading()).map(Routes.Route::roster).toList();
    if (!followed.stream().allMatch(Roster::current)) {
      return Reply.text(503, "not in touch with the election");
    }
    List<Roster> unable =
        followed.stream()
            .filter(
                roster ->
                    roster.members().stream()
                        .noneMatch(member -> member.id().equals(self) && member.able()))
            .toList();
    return unable.size() < all.size()
            && unable.stream().allMatch(roster -> roster.members().stream().noneMatch(Member::able))
        ? Reply.text(200, "ready")
        : Reply.text(503, "not able to take over");
  }
}
