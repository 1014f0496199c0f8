package dev.baton.chaos.security;

import static dev.baton.chaos.security.Authority.EC;
import static dev.baton.chaos.security.Authority.PASSWORD;
import static dev.baton.chaos.security.Authority.RSA;

import dev.baton.chaos.cluster.Cluster;
import dev.baton.chaos.process.Address;
import dev.baton.chaos.proxy.TlsProxy;
import dev.baton.chaos.stack.MySql;
import dev.baton.chaos.stack.NativeStack;
import dev.baton.chaos.stack.Server;

/**
 * A stack's servers behind TLS. Each lets Baton in only with a client certificate, so a connection
 * that ignored the settings would fail.
 */
final class SecuredServers implements AutoCloseable {
  static final String TOKEN = "token-s3cret";
  static final String KEEPER_AUTH = "baton:keeper-s3cret";

  final Authority authority =
      new Authority("ours").issue("server", EC, 1).issue("node", EC, 1).issue("rsa", RSA, 1);
  final Authority stranger = new Authority("stranger").issue("server", EC, 1).issue("node", EC, 1);
  final Address keeperTls = Address.free();
  final Server keeper;
  final TlsProxy clickHouse;

  private final MySql mysql;

  SecuredServers(NativeStack stack) {
    mysql = stack.mysql();
    keeper =
        stack.addKeeper(
            "zookeeper-tls",
            """
            serverCnxnFactory=org.apache.zookeeper.server.NettyServerCnxnFactory
            secureClientPortAddress=%s
            secureClientPort=%d
            ssl.keyStore.location=%s
            ssl.keyStore.password=%s
            ssl.trustStore.location=%s
            ssl.clientAuth=need
            """
                .formatted(
                    keeperTls.host(),
                    keeperTls.port(),
                    authority.file("server.p12"),
                    PASSWORD,
                    authority.file("ca.pem")));
    clickHouse = TlsProxy.before(stack.clickhouse().server().address(), authority.as("server"));
    mysql.execute(
        "SET GLOBAL tls_version = 'TLSv1.2,TLSv1.3'", "ALTER USER " + MySql.USER + " REQUIRE X509");
    certifyMySql(authority);
  }

  /** Has MySQL show new connections a certificate from this authority. */
  void certifyMySql(Authority by) {
    mysql.execute(
        "SET GLOBAL ssl_ca = '%s', GLOBAL ssl_cert = '%s', GLOBAL ssl_key = '%s'"
            .formatted(by.file("ca.pem"), by.file("server.pem"), by.file("server.key")),
        "ALTER INSTANCE RELOAD TLS");
  }

  /** Secures every link, each with files in another format. */
  Cluster secure(Cluster cluster) {
    return cluster
        .set("database.ssl.mode", "verify_identity")
        .set("database.ssl.truststore", authority.file("ca.jks"))
        .set("database.ssl.truststore.password", PASSWORD)
        .set("database.ssl.keystore", authority.file("node.p12"))
        .set("database.ssl.keystore.password", PASSWORD)
        .set("clickhouse.server.urls", "https://" + clickHouse.address())
        .set("clickhouse.ssl.truststore", authority.file("ca.pem"))
        .set("clickhouse.ssl.keystore", authority.file("rsa.pem"))
        .set("clickhouse.ssl.key", authority.file("rsa.old"))
        .set("keeper.connect", keeperTls.toString())
        .set("keeper.auth", KEEPER_AUTH)
        .set("keeper.ssl.mode", "verify_identity")
        .set("keeper.ssl.truststore", authority.file("ca.pem"))
        .set("keeper.ssl.keystore", authority.file("node.pem"))
        .set("keeper.ssl.key", authority.file("node.enc"))
        .set("keeper.ssl.keystore.password", PASSWORD)
        .set("api.token", TOKEN)
        .set("api.tls.truststore", authority.file("ca.pem"))
        .set("api.tls.keystore", authority.file("node.both"))
        .set("api.tls.client.auth", "true")
        .askWith(authority.as("node"), TOKEN);
  }

  /** MySQL goes back to its own options with a restart. */
  @Override
  public void close() {
    clickHouse.close();
    keeper.kill();
    mysql.execute("ALTER USER " + MySql.USER + " REQUIRE NONE");
    mysql.server().restart();
  }
}
