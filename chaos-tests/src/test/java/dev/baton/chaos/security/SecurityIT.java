package dev.baton.chaos.security;

import static dev.baton.chaos.security.SecuredServers.TOKEN;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.baton.chaos.OneServer;
import dev.baton.chaos.Servers;
import dev.baton.chaos.check.Checker;
import dev.baton.chaos.cluster.Cluster;
import dev.baton.chaos.cluster.Node;
import dev.baton.chaos.cluster.Outcome;
import dev.baton.chaos.process.Address;
import dev.baton.chaos.proxy.TlsProxy;
import dev.baton.chaos.stack.NativeStack;
import dev.baton.chaos.stack.Stack;
import java.io.IOException;
import java.math.BigInteger;
import java.net.Socket;
import java.security.cert.X509Certificate;
import java.util.ArrayList;
import java.util.List;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLSocket;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.ZooKeeper;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** TLS, certificates and passwords on every link: what gets in, and what is refused in one line. */
@ExtendWith(Servers.class)
@Tag("long")
@OneServer
class SecurityIT {
  private static final String BEARER = "Authorization: Bearer " + TOKEN + "\r\n";

  private static SecuredServers servers;

  @BeforeAll
  static void secureTheServers(Stack stack) {
    assumeTrue(stack instanceof NativeStack, "only the native stack can add a server");
    servers = new SecuredServers((NativeStack) stack);
  }

  @AfterAll
  static void openThemAgain() {
    if (servers != null) {
      servers.close();
    }
  }

  @Test
  void aSecuredClusterWorksAndKeepsStrangersOut(Stack stack) throws Exception {
    stack.mysql().execute("CREATE DATABASE secured");
    try (Cluster cluster = new Cluster(stack, "secured", 2)) {
      worksAndKeepsStrangersOut(stack, cluster);
    } finally {
      stack.dropDatabase("secured");
    }
  }

  private static void worksAndKeepsStrangersOut(Stack stack, Cluster cluster) throws Exception {
    String table = cluster.name() + ".t";
    stack.mysql().execute("CREATE TABLE " + table + " (id INT PRIMARY KEY)");
    stack.mysql().execute("INSERT INTO " + table + " VALUES (1), (2)");
    servers.secure(cluster).start();
    Node follower = cluster.followers().get(0);

    // Found through Keeper; then asked through a follower, which calls the leader.
    cluster.baton("wait").expect(0);
    cluster.baton("verify", "--node", follower.grpc().toString()).expect(0);
    for (Node node : cluster.nodes()) {
      assertThat(node.log().text())
          .doesNotContain("Can't watch", "Lost the link", "refuses", "s3cret");
    }

    cluster.baton("check").expect(0);
    commandsAreRefused(cluster, follower);
    httpIsGuarded(cluster.leader().http());
    keeperIsClosed(servers.keeper.address(), cluster);

    Node last = cluster.leader();
    last.kill();
    stack.mysql().execute("UPDATE " + table + " SET id = 3 WHERE id = 1");
    assertThat(cluster.awaitCaughtUp().getLeader()).isNotEqualTo(last.id());
    Checker.of(stack).requireEqual(cluster.name());

    assertThat(refusedStart(cluster, "keeper.auth=baton:wrong-s3cret"))
        .contains("ACCESS_DENIED", "Keeper", "Set keeper.auth");
  }

  @Test
  void aReloadTakesUpRenewedFiles(Stack stack) throws Exception {
    Authority authority = servers.authority.issue("renewed", Authority.EC, 1);
    try (Cluster cluster = servers.secure(new Cluster(stack, "renewed", 2))) {
      cluster.set("api.tls.keystore", authority.file("renewed.both")).start();
      BigInteger first = serialNumber(cluster.leader());

      authority.issue("renewed", Authority.EC, 1);
      assertThat(cluster.baton("reload").expect(0).out())
          .contains("n1: api.tls.keystore", "n2: api.tls.keystore");

      assertThat(cluster.nodes())
          .allSatisfy(node -> assertThat(serialNumber(node)).isNotEqualTo(first));
      cluster.baton("wait").expect(0);
    }
  }

  private static BigInteger serialNumber(Node node) throws IOException {
    try (SSLSocket socket =
        (SSLSocket)
            servers
                .authority
                .as("node")
                .getSocketFactory()
                .createSocket(node.http().host(), node.http().port())) {
      return ((X509Certificate) socket.getSession().getPeerCertificates()[0]).getSerialNumber();
    }
  }

  @Test
  void anUnfitServerOrClientIsRefusedAtTheStart(Stack stack, Cluster cluster) {
    servers.secure(cluster);
    for (String link : List.of("database", "clickhouse", "keeper")) {
      assertThat(refusedStart(cluster, link + ".ssl.truststore=" + servers.stranger.file("ca.pem")))
          .contains("TLS_REFUSED", "\"CN=ours\", which is not trusted", link + ".ssl.truststore");
    }
    for (String setting : byAnotherName()) {
      assertThat(refusedStart(cluster, setting))
          .contains("TLS_REFUSED", "is for 127.0.0.1, not for localhost");
    }
    assertThat(refusedStart(cluster, "database.ssl.keystore="))
        .contains("ACCESS_DENIED", "database.ssl.keystore");
    for (String link : List.of("clickhouse", "keeper")) {
      assertThat(refusedStart(cluster, link + ".ssl.keystore=", link + ".ssl.key="))
          .contains("TLS_REFUSED", "client certificate", link + ".ssl.keystore");
    }

    Address plain = stack.clickhouse().server().address();
    SSLContext expired = servers.authority.issue("old", Authority.EC, 0).as("old");
    try (TlsProxy proxy = TlsProxy.before(plain, expired)) {
      assertThat(refusedStart(cluster, "clickhouse.server.urls=https://" + proxy.address()))
          .contains("TLS_REFUSED", "is valid only from", "Renew");
    }
  }

  @Test
  void verifyCaTakesAnyNameButNoOtherAuthority(Stack stack) {
    try (Cluster cluster = servers.secure(new Cluster(stack, "any_name", 1))) {
      for (String setting : byAnotherName()) {
        cluster.set(setting.split("=", 2)[0], setting.split("=", 2)[1]);
      }
      for (String link : List.of("database.ssl", "clickhouse.ssl", "keeper.ssl", "api.tls")) {
        cluster.set(link + ".mode", "verify_ca");
      }
      cluster.set("advertised.host", "localhost").start().baton("wait").expect(0);

      servers.certifyMySql(servers.stranger);
      try {
        cluster.expectError("TLS_REFUSED").links().mysql().cut();
        cluster.awaitProblem("TLS_REFUSED");
      } finally {
        servers.certifyMySql(servers.authority);
      }
      cluster.awaitCaughtUp();
    }
  }

  /** Through the proxy that takes only what ClickHouse Keeper understands. */
  @Test
  void aPasswordClosesAClusterThatRanWithout(Stack stack) throws Exception {
    try (Cluster cluster = new Cluster(stack, "closed_later", 1)) {
      String watched = cluster.links().keepers().get(0).address().toString();
      servers.secure(cluster).set("keeper.connect", watched).set("keeper.ssl.mode", "disabled");
      cluster.unset("keeper.auth").launch().stop();

      cluster.set("keeper.auth", SecuredServers.KEEPER_AUTH).start();

      keeperIsClosed(stack.keepers().get(0).address(), cluster);
    }
  }

  @Test
  void unusableFilesAreNamedWithTheirFix(Cluster cluster) {
    Authority authority = servers.authority;
    servers
        .secure(cluster)
        .set("database.ssl.keystore.password", "wrong-s3cret")
        .set("database.ssl.truststore", authority.file("node.key"))
        .set("clickhouse.ssl.key", authority.file("node.key"))
        .set("clickhouse.server.urls", "http://" + servers.clickHouse.address())
        .set("keeper.ssl.keystore.password", "wrong-s3cret")
        .unset("api.tls.truststore")
        .set("api.tls.keystore", authority.file("node.pem"))
        .set("api.tls.key", authority.file("server.key"));

    assertThat(cluster.baton("run").expect(2).err())
        .doesNotContain("s3cret")
        .contains(
            "database.ssl.keystore can't be opened",
            "database.ssl.truststore holds no certificate",
            "clickhouse.ssl.keystore has a first certificate that doesn't belong",
            "clickhouse.server.urls has a URL without TLS",
            "keeper.ssl.keystore can't be opened",
            "api.tls.truststore is missing, so any public certificate would be let in",
            "api.tls.keystore has a first certificate that doesn't belong");
  }

  private static void commandsAreRefused(Cluster cluster, Node node) {
    assertThat(refusedCall(cluster, node, "api.token=wrong-s3cret")).contains("another token");
    assertThat(refusedCall(cluster, node, "api.tls.keystore=" + servers.stranger.file("node.both")))
        .contains("wants a client certificate", "api.tls.keystore");
    assertThat(refusedCall(cluster, node, "api.tls.truststore=" + servers.stranger.file("ca.pem")))
        .contains("TLS_REFUSED", "not trusted", "api.tls.truststore");
    assertThat(node.baton("status").expect(3).err()).contains("api.tls");
  }

  private static void httpIsGuarded(Address http) throws IOException {
    SSLContext anonymous = servers.authority.anonymous();
    SSLContext known = servers.authority.as("node");
    for (String open : List.of("/liveness", "/readiness", "/leader")) {
      assertThat(get(anonymous, http, open, "\r\n")).startsWith("HTTP/1.1 200");
    }
    for (String closed : List.of("/", "/cluster", "/metrics", "/leader/../metrics", "/absent")) {
      assertThat(get(anonymous, http, closed, BEARER + "\r\n"))
          .startsWith("HTTP/1.1 403")
          .contains("A client certificate is needed");
      assertThat(get(known, http, closed, "Authorization: Bearer wrong\r\n\r\n"))
          .startsWith("HTTP/1.1 401");
    }
    assertThat(get(known, http, "/metrics", BEARER + "\r\n")).startsWith("HTTP/1.1 200");

    String much = "x".repeat(17_000);
    assertThat(get(anonymous, http, "/liveness", "Padding: " + much + "\r\n\r\n"))
        .startsWith("HTTP/1.1 431");
    assertThat(get(anonymous, http, "/liveness", "Content-Length: 17000\r\n\r\n" + much))
        .startsWith("HTTP/1.1 413");
  }

  private static void keeperIsClosed(Address keeper, Cluster cluster) throws Exception {
    ZooKeeper stranger = new ZooKeeper(keeper.toString(), 30_000, event -> {});
    try {
      assertThat(stranger.getChildren("/baton", false)).contains(cluster.name());
      for (String node :
          List.of("", "/term", "/seat", "/members", "/challenges", "/nodes", "/nodes/n1")) {
        assertThatThrownBy(() -> stranger.getData("/baton/" + cluster.name() + node, false, null))
            .isInstanceOf(KeeperException.NoAuthException.class);
      }
    } finally {
      stranger.close();
    }
  }

  private static List<String> byAnotherName() {
    return List.of(
        "database.hostname=localhost",
        "clickhouse.server.urls=https://localhost:" + servers.clickHouse.address().port(),
        "keeper.connect=localhost:" + servers.keeperTls.port());
  }

  private static String refusedStart(Cluster cluster, String... settings) {
    List<String> command = new ArrayList<>(List.of("run", "--node-id", "refused"));
    command.addAll(List.of("--set", "grpc.port=" + Address.free().port()));
    command.addAll(List.of("--set", "http.port=" + Address.free().port()));
    for (String setting : settings) {
      command.addAll(List.of("--set", setting));
    }
    return complaint(cluster.baton(command.toArray(String[]::new)));
  }

  private static String refusedCall(Cluster cluster, Node node, String setting) {
    return complaint(cluster.baton("status", "--node", node.grpc().toString(), "--set", setting));
  }

  /** The one line in which a command says why it gave up. */
  private static String complaint(Outcome outcome) {
    List<String> lines =
        outcome.expect(2).err().lines().filter(line -> !line.contains(" INFO ")).toList();
    assertThat(lines).hasSize(1);
    assertThat(outcome.err()).doesNotContain("s3cret", "Exception");
    return lines.get(0);
  }

  /** The whole answer to a request whose headers end in {@code rest}. */
  private static String get(SSLContext tls, Address http, String path, String rest)
      throws IOException {
    try (Socket socket = tls.getSocketFactory().createSocket(http.host(), http.port())) {
      String request = "GET " + path + " HTTP/1.1\r\nHost: node\r\nConnection: close\r\n" + rest;
      socket.getOutputStream().write(request.getBytes(UTF_8));
      return new String(socket.getInputStream().readAllBytes(), UTF_8);
    }
  }
}
