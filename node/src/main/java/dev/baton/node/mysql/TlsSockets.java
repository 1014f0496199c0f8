package dev.baton.node.mysql;

import com.mysql.cj.jdbc.Driver;
import com.mysql.cj.log.Log;
import com.mysql.cj.protocol.ServerSession;
import com.mysql.cj.protocol.SocketConnection;
import com.mysql.cj.protocol.StandardSocketFactory;
import dev.baton.node.config.Address;
import dev.baton.node.tls.Tls;
import java.io.Closeable;
import java.io.IOException;
import java.net.Socket;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Properties;

/**
 * Gives MySQL's JDBC driver the TLS that Baton's other links have. The driver itself reads no PEM.
 */
public final class TlsSockets extends StandardSocketFactory {
  /**
   * A connection that has logged in.
   *
   * @param plain closing it ends the connection at once, whatever state it is in
   * @param socket the same, or the encrypted one over it
   */
  public record Link(Connection connection, Socket plain, Socket socket) {}

  private record Dial(String host, Tls tls, List<TlsSockets> made) {}

  /** The driver takes only a class's name, and makes the instance on the thread that connects. */
  private static final ThreadLocal<Dial> DIALING = new ThreadLocal<>();

  private final Dial dial = DIALING.get();

  public TlsSockets() {
    dial.made().add(this);
  }

  static Link connect(Address address, Tls tls, Properties properties) throws SQLException {
    // The context does the verifying.
    properties.setProperty(
        "sslMode", (tls.mode().verifies() ? Tls.Mode.REQUIRED : tls.mode()).name());
    properties.setProperty("socketFactory", TlsSockets.class.getName());
    Dial dial = new Dial(address.host(), tls, new ArrayList<>());
    DIALING.set(dial);
    try {
      Connection connection = new Driver().connect("jdbc:mysql://" + address + "/", properties);
      TlsSockets last = dial.made().get(dial.made().size() - 1);
      return new Link(
          connection, last.rawSocket, Objects.requireNonNullElse(last.sslSocket, last.rawSocket));
    } finally {
      DIALING.remove();
    }
  }

  @Override
  @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"}) // The driver's signature.
  public <T extends Closeable> T performTlsHandshake(
      SocketConnection connection, ServerSession session, Log log) throws IOException {
    sslSocket = dial.tls().over(rawSocket, dial.host());
    return (T) sslSocket;
  }
}
