package dev.baton.node.api;

import com.google.common.hash.Hashing;
import dev.baton.node.config.Secret;
import io.grpc.Metadata;
import io.grpc.ServerCall;
import io.grpc.ServerCallHandler;
import io.grpc.ServerInterceptor;
import io.grpc.Status;
import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Admits the callers that show {@code api.token}, or all if there is none. */
final class Gate implements ServerInterceptor {
  static final Metadata.Key<String> AUTHORIZATION =
      Metadata.Key.of("authorization", Metadata.ASCII_STRING_MARSHALLER);
  static final String SCHEME = "Bearer ";
  static final String REFUSAL =
      "The token is missing or wrong. Send api.token as \"authorization: Bearer TOKEN\".";

  private final Optional<byte[]> expected;

  Gate(Optional<Secret> token) {
    expected = token.map(secret -> digest(secret.reveal()));
  }

  boolean admits(@Nullable String header) {
    if (expected.isEmpty()) {
      return true;
    }
    return header != null
        && header.regionMatches(true, 0, SCHEME, 0, SCHEME.length())
        && MessageDigest.isEqual(expected.get(), digest(header.substring(SCHEME.length()).strip()));
  }

  @Override
  public <Q, A> ServerCall.Listener<Q> interceptCall(
      ServerCall<Q, A> call, Metadata headers, ServerCallHandler<Q, A> next) {
    if (admits(headers.get(AUTHORIZATION))) {
      return next.startCall(call, headers);
    }
    call.close(Status.UNAUTHENTICATED.withDescription(REFUSAL), new Metadata());
    return new ServerCall.Listener<>() {};
  }

  /** Digests are compared, so that the time taken tells nothing, not even the token's length. */
  private static byte[] digest(String token) {
    return Hashing.sha256().hashString(token, StandardCharsets.UTF_8).asBytes();
  }
}
