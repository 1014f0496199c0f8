package dev.baton.node.api;

import static java.util.concurrent.TimeUnit.SECONDS;

import com.google.common.base.Throwables;
import dev.baton.node.config.Address;
import dev.baton.node.config.ConfigurationException;
import dev.baton.node.config.NodeSettings;
import dev.baton.v1.ClusterGrpc;
import io.grpc.Server;
import io.grpc.health.v1.HealthCheckResponse.ServingStatus;
import io.grpc.netty.shaded.io.grpc.netty.NettyServerBuilder;
import io.grpc.netty.shaded.io.netty.channel.socket.nio.NioServerSocketChannel;
import io.grpc.protobuf.services.HealthStatusManager;
import io.grpc.protobuf.services.ProtoReflectionService;
import io.grpc.protobuf.services.ProtoReflectionServiceV1;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;

/** A node's gRPC and HTTP ports. Start it before standing for election: followers call at once. */
public final class ApiServer implements AutoCloseable {
  private static final int MAX_REQUEST_BYTES = 1 << 20;

  /** How long a follower waits for the leader's status, before it gives its own. */
  static final Duration STATUS_PATIENCE = Duration.ofMillis(700);

  private final Routes routes;
  private final Server grpc;
  private final HttpServer http;

  private ApiServer(Routes routes, Server grpc, HttpServer http) {
    this.routes = routes;
    this.grpc = grpc;
    this.http = http;
  }

  /**
   * Listens on both ports.
   *
   * @throws ConfigurationException if one can't be had
   */
  public static ApiServer start(
      NodeSettings node, List<ServedSource> sources, PrometheusMeterRegistry metrics) {
    return start(node, sources, metrics, STATUS_PATIENCE);
  }

  static ApiServer start(
      NodeSettings node,
      List<ServedSource> sources,
      PrometheusMeterRegistry metrics,
      Duration statusPatience) {
    Authenticator authenticator = new Authenticator(node);
    Routes routes = new Routes(node, sources, statusPatience);
    Server grpc = grpcServer(node, authenticator, routes);
    try {
      grpc.start();
    } catch (IOException e) {
      routes.close();
      throw cannotListen(node, "grpc.port", node.grpcPort(), e);
    }
    try {
      return new ApiServer(
          routes,
          grpc,
          new HttpServer(node, new HttpRoutes(node.id(), authenticator, routes, metrics)));
    } catch (IOException e) {
      stop(grpc, routes);
      throw cannotListen(node, "http.port", node.httpPort(), e);
    }
  }

  public int grpcPort() {
    return grpc.getPort();
  }

  public int httpPort() {
    return http.port();
  }

  /** Ends the calls in flight, whose clients then turn to another node. */
  @Override
  public void close() {
    stop(grpc, routes);
    http.close();
  }

  @SuppressWarnings("deprecation") // Many clients know only the older reflection service.
  private static Server grpcServer(NodeSettings node, Authenticator authenticator, Routes routes) {
    HealthStatusManager health = new HealthStatusManager();
    health.setStatus(ClusterGrpc.SERVICE_NAME, ServingStatus.SERVING);
    NettyServerBuilder builder =
        NettyServerBuilder.forAddress(new InetSocketAddress(node.bindAddress(), node.grpcPort()));
    node.credentials()
        .tls()
        .ifPresent(
            tls -> builder.sslContext(Encryption.grpcServer(tls, node.clientCertificates())));
    return builder
        .bossEventLoopGroup(GrpcEventLoop.LOOP)
        .workerEventLoopGroup(GrpcEventLoop.LOOP)
        .channelType(NioServerSocketChannel.class)
        .maxInboundMessageSize(MAX_REQUEST_BYTES)
        .maxConcurrentCallsPerConnection(4 * ClusterService.MAX_CALLS)
        // Frees the calls and watches of clients that vanished without hanging up.
        .keepAliveTime(60, SECONDS)
        .addService(new ClusterService(routes))
        .addService(PeerService.of(routes))
        .addService(health.getHealthService())
        .addService(ProtoReflectionServiceV1.newInstance())
        .addService(ProtoReflectionService.newInstance())
        .intercept(new ForwardedHeader())
        .intercept(new SourceHeader())
        .intercept(authenticator)
        .build();
  }

  private static void stop(Server grpc, Routes routes) {
    routes.close();
    try {
      grpc.shutdownNow().awaitTermination(1, SECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private static ConfigurationException cannotListen(
      NodeSettings node, String key, int port, IOException cause) {
    return new ConfigurationException(
        "Can't listen on %s (%s). Stop what holds the port, or choose another %s or bind.address."
            .formatted(
                new Address(node.bindAddress(), port),
                Throwables.getRootCause(cause).getMessage(),
                key));
  }
}
