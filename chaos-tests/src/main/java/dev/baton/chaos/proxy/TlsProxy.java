package dev.baton.chaos.proxy;

import dev.baton.chaos.process.Address;
import java.io.IOException;
import java.io.OutputStream;
import java.net.Socket;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLSocket;

/** Ends TLS before a server that speaks none, and lets in only clients with a certificate. */
public final class TlsProxy extends TcpProxy {
  private final SSLContext context;

  private TlsProxy(Address upstream, SSLContext context) {
    super(Address.free(), upstream);
    this.context = context;
  }

  public static TlsProxy before(Address upstream, SSLContext context) {
    TlsProxy proxy = new TlsProxy(upstream, context);
    proxy.pass();
    return proxy;
  }

  @Override
  Socket admit(Socket client) throws IOException {
    SSLSocket secure = (SSLSocket) context.getSocketFactory().createSocket(client, null, false);
    secure.setNeedClientAuth(true);
    try {
      secure.startHandshake();
      return secure;
    } catch (IOException refused) {
      // Lingers, as web servers do: closing over unread bytes would reset the link, alert and all.
      client.getInputStream().transferTo(OutputStream.nullOutputStream());
      throw refused;
    }
  }
}
