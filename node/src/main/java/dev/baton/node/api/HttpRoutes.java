package dev.baton.node.api;

import dev.baton.coordinator.election.NodeId;
import dev.baton.coordinator.election.Roster;
import io.grpc.netty.shaded.io.netty.handler.codec.http.HttpMethod;
import io.grpc.netty.shaded.io.netty.handler.codec.http.HttpRequest;
import io.grpc.netty.shaded.io.netty.handler.codec.http.QueryStringDecoder;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.nio.charset.StandardCharsets;
import java.util.Base64;
import java.util.Set;
import javax.net.ssl.SSLSession;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The HTTP API, which only reads. */
record HttpRoutes(
    NodeId self,
    Authenticator authenticator,
    LeaderForwarder forwarder,
    Operations operations,
    Roster roster,
    PrometheusMeterRegistry metrics,
    HttpHistory history) {
  private static final Logger LOG = LoggerFactory.getLogger(HttpRoutes.class);
  private static final String BASIC = "Basic ";

  /** These need no token or certificate, and never block. */
  private static final Set<String> HEALTH_CHECKS = Set.of("/liveness", "/readiness", "/leader");

  HttpRoutes(
      NodeId self,
      Authenticator authenticator,
      LeaderForwarder forwarder,
      Operations operations,
      Roster roster,
      PrometheusMeterRegistry metrics) {
    this(
        self,
        authenticator,
        forwarder,
        operations,
        roster,
        metrics,
        new HttpHistory(forwarder, operations));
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
    try {
      return get(path);
    } catch (RuntimeException e) {
      LOG.error("GET {} failed unexpectedly", path, e);
      return Reply.text(500, "The request met a bug in Baton. See the node's log.");
    }
  }

  private static String pathOf(HttpRequest request) {
    return new QueryStringDecoder(request.uri()).rawPath();
  }

  private Reply get(String path) {
    return switch (path) {
      case "/liveness" -> Reply.text(200, "alive");
      case "/readiness" -> readiness();
      case "/leader" ->
          operations.leading() ? Reply.text(200, "leader") : Reply.text(503, "not the leader");
      case "/cluster" -> Reply.json(forwarder.status());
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

  /** A rolling restart may go on once this node leads, or could take over. */
  private Reply readiness() {
    if (operations.leading()) {
      return Reply.text(200, "ready");
    }
    if (!roster.current()) {
      return Reply.text(503, "not in touch with the election");
    }
    return roster.members().stream().anyMatch(member -> member.id().equals(self) && member.able())
        ? Reply.text(200, "ready")
        : Reply.text(503, "not able to take over");
  }
}
