package dev.baton.node.api;

import io.grpc.Context;
import io.grpc.Contexts;
import io.grpc.Metadata;
import io.grpc.ServerCall;
import io.grpc.ServerCallHandler;
import io.grpc.ServerInterceptor;
import java.util.Objects;

/** Directs a call to one of several sources. */
final class SourceHeader implements ServerInterceptor {
  static final Metadata.Key<String> HEADER =
      Metadata.Key.of("baton-source", Metadata.ASCII_STRING_MARSHALLER);
  private static final Context.Key<String> NAMED = Context.keyWithDefault("source", "");

  /** The source of the call that this thread serves; empty if it names none. */
  static String named() {
    return NAMED.get();
  }

  /** For a call that names this source. */
  static Context context(String source) {
    return Context.current().withValue(NAMED, source);
  }

  @Override
  public <Q, A> ServerCall.Listener<Q> interceptCall(
      ServerCall<Q, A> call, Metadata headers, ServerCallHandler<Q, A> next) {
    return Contexts.interceptCall(
        context(Objects.toString(headers.get(HEADER), "")), call, headers, next);
  }
}
