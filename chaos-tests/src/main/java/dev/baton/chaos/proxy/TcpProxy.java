package dev.baton.chaos.proxy;

import dev.baton.chaos.process.Address;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.Socket;

/** Passes bytes on, whatever they mean. */
public sealed class TcpProxy extends Proxy permits ZooKeeperProxy, TlsProxy {
  TcpProxy(Address address, Address upstream) {
    super(address, upstream);
  }

  public static TcpProxy before(Address upstream) {
    return between(Address.free(), upstream);
  }

  public static TcpProxy between(Address address, Address upstream) {
    TcpProxy proxy = new TcpProxy(address, upstream);
    proxy.pass();
    return proxy;
  }

  @Override
  final void serve(Socket accepted) throws IOException {
    Socket client = admit(accepted);
    Socket server = dial();
    try {
      inBackground(() -> copy(input(server), client.getOutputStream()), accepted, server);
      forwardRequests(input(client), server.getOutputStream());
    } finally {
      discard(server);
    }
  }

  Socket admit(Socket client) throws IOException {
    return client;
  }

  void forwardRequests(InputStream from, OutputStream to) throws IOException {
    copy(from, to);
  }

  private static void copy(InputStream from, OutputStream to) throws IOException {
    byte[] buffer = new byte[BUFFER];
    for (int read = from.read(buffer); read >= 0; read = from.read(buffer)) {
      to.write(buffer, 0, read);
    }
  }
}
