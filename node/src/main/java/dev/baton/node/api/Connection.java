package dev.baton.node.api;

import dev.baton.coordinator.problem.Problem;
import dev.baton.node.config.Credentials;
import dev.baton.node.tls.Refusals;
import dev.baton.v1.ClusterGrpc;
import dev.baton.v1.ClusterGrpc.ClusterFutureStub;
import io.grpc.Channel;
import io.grpc.ManagedChannel;
import io.grpc.Metadata;
import io.grpc.Status;
import io.grpc.netty.shaded.io.grpc.netty.NettyChannelBuilder;
import io.grpc.netty.shaded.io.netty.channel.socket.nio.NioSocketChannel;
import io.grpc.stub.MetadataUtils;
import java.util.Optional;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;

/**
 * A link to one node's gRPC API. Each attempt opens its own: a channel that is kept would sit out
 * gRPC's reconnect back-off, or hold on to a dead socket, just when a node has come back.
 */
public final class Connection implements AutoCloseable {
  private static final int MAX_ANSWER_BYTES = 64 << 20;

  private final ManagedChannel channel;

  /**
   * Does not block.
   *
   * @param address as {@code host:port}
   * @param source that its calls are for; empty for all
   */
  public Connection(String address, Credentials credentials, String source) {
    Metadata headers = new Metadata();
    if (!source.isEmpty()) {
      headers.put(SourceHeader.HEADER, source);
    }
    credentials
        .token()
        .ifPresent(
            secret ->
                headers.put(Authenticator.AUTHORIZATION, Authenticator.SCHEME + secret.reveal()));
    NettyChannelBuilder builder = NettyChannelBuilder.forTarget(address);
    credentials
        .tls()
        .ifPresentOrElse(
            tls -> builder.sslContext(Encryption.grpcClient(tls)), builder::usePlaintext);
    channel =
        builder
            .eventLoopGroup(GrpcEventLoop.LOOP)
            .channelType(NioSocketChannel.class)
            .directExecutor()
            .disableRetry()
            .maxInboundMessageSize(MAX_ANSWER_BYTES)
            .intercept(MetadataUtils.newAttachHeadersInterceptor(headers))
            .build();
  }

  /**
   * Ends all of this process's gRPC. A JVM that exits would wait 0.3 s for the thread that is
   * blocked on the sockets.
   */
  public static void closeAll() {
    Future<?> unused = GrpcEventLoop.LOOP.shutdownGracefully(0, 0, TimeUnit.SECONDS);
  }

  /** One line with the cause and the fix, if a node or its certificate was refused. */
  public static Optional<String> refusal(String address, Credentials shown, Status failure) {
    if (failure.getCode() == Status.Code.UNAUTHENTICATED) {
      return Optional.of(address + " wants " + wanted(shown, failure));
    }
    return Optional.ofNullable(failure.getCause())
        .flatMap(new Refusals("the node at " + address, "api.tls")::in)
        .map(Problem::toString);
  }

  private static String wanted(Credentials shown, Status failure) {
    if (Authenticator.NO_CERTIFICATE.equals(failure.getDescription())) {
      return "a client certificate that it trusts. Set api.tls.client.auth and api.tls.keystore.";
    }
    return shown.token().isPresent()
        ? "another token than the one sent. Make api.token the nodes' own, or BATON_TOKEN if no --config has that key."
        : "a token. Set BATON_TOKEN, or use a --config that has api.token.";
  }

  /** Whether a call failed without a verdict, so that another node, or a later try, may serve. */
  public static boolean unanswered(Status failure) {
    return switch (failure.getCode()) {
      case UNAVAILABLE, CANCELLED, UNKNOWN -> true;
      // A cause never travels, so this one arose in the transport.
      case INTERNAL -> failure.getCause() != null;
      default -> false;
    };
  }

  /** Callbacks run on the sockets' thread, and must not block. */
  public Channel channel() {
    return channel;
  }

  public ClusterFutureStub cluster() {
    return ClusterGrpc.newFutureStub(channel);
  }

  /** Cancels the calls in flight. */
  @Override
  public void close() {
    channel.shutdownNow();
  }
}
