package dev.baton.node.api;

import com.sun.net.httpserver.HttpServer;
import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsParameters;
import com.sun.net.httpserver.HttpsServer;
import dev.baton.node.config.NodeSettings;
import dev.baton.node.tls.Tls;
import io.grpc.netty.shaded.io.netty.handler.codec.http2.Http2SecurityUtil;
import io.grpc.netty.shaded.io.netty.handler.ssl.ApplicationProtocolConfig;
import io.grpc.netty.shaded.io.netty.handler.ssl.ClientAuth;
import io.grpc.netty.shaded.io.netty.handler.ssl.JdkSslContext;
import io.grpc.netty.shaded.io.netty.handler.ssl.SslContext;
import io.grpc.netty.shaded.io.netty.handler.ssl.SupportedCipherSuiteFilter;
import java.io.IOException;
import java.net.InetSocketAddress;
import javax.net.ssl.SSLParameters;

/**
 * TLS for both ports. A client certificate is asked for in the handshake, but demanded only by the
 * {@link Gate}: so health checks need none, and a caller without one is told why.
 */
final class Encryption {
  private Encryption() {}

  static SslContext grpcClient(Tls tls) {
    return grpc(tls, true, ClientAuth.NONE);
  }

  static SslContext grpcServer(Tls tls, boolean clientCertificates) {
    return grpc(tls, false, clientCertificates ? ClientAuth.OPTIONAL : ClientAuth.NONE);
  }

  /** Plain, unless the node has TLS. */
  static HttpServer httpServer(NodeSettings node) throws IOException {
    InetSocketAddress address = new InetSocketAddress(node.bindAddress(), node.httpPort());
    Tls tls = node.credentials().tls().orElse(null);
    if (tls == null) {
      return HttpServer.create(address, 0);
    }
    HttpsServer server = HttpsServer.create(address, 0);
    server.setHttpsConfigurator(
        new HttpsConfigurator(tls.context()) {
          @Override
          public void configure(HttpsParameters connection) {
            SSLParameters parameters = getSSLContext().getDefaultSSLParameters();
            parameters.setWantClientAuth(node.clientCertificates());
            connection.setSSLParameters(parameters);
          }
        });
    return server;
  }

  private static SslContext grpc(Tls tls, boolean client, ClientAuth clients) {
    return new JdkSslContext(
        tls.context(),
        client,
        Http2SecurityUtil.CIPHERS,
        SupportedCipherSuiteFilter.INSTANCE,
        new ApplicationProtocolConfig(
            ApplicationProtocolConfig.Protocol.ALPN,
            ApplicationProtocolConfig.SelectorFailureBehavior.NO_ADVERTISE,
            ApplicationProtocolConfig.SelectedListenerFailureBehavior.ACCEPT,
            "h2"),
        clients,
        new String[] {"TLSv1.3", "TLSv1.2"},
        false);
  }
}
