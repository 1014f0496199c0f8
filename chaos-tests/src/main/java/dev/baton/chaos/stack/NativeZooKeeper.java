package dev.baton.chaos.stack;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.baton.chaos.process.Address;
import dev.baton.chaos.process.Child;
import dev.baton.chaos.process.Failure;
import dev.baton.chaos.process.Folders;
import java.io.IOException;
import java.net.Socket;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Sets up ZooKeeper servers from this module's class path. */
final class NativeZooKeeper {
  private static final String CONFIG =
      """
      dataDir=%s
      clientPortAddress=%s
      clientPort=%d
      tickTime=500
      initLimit=40
      syncLimit=10
      maxSessionTimeout=100000
      maxClientCnxns=0
      forceSync=no
      admin.enableServer=false
      """;
  private static final List<String> JVM =
      List.of("-Xmx256m", "-XX:TieredStopAtLevel=1", "-Dzookeeper.jmx.log4j.disable=true");

  private NativeZooKeeper() {}

  static List<NativeServer> create(String name, int size, String more, Path folder, Path logs) {
    StringBuilder peers = new StringBuilder();
    for (int id = 1; size > 1 && id <= size; id++) {
      peers.append("server.%d=%s:%d\n".formatted(id, Address.free(), Address.free().port()));
    }
    List<NativeServer> members = new ArrayList<>();
    for (int id = 1; id <= size; id++) {
      Address address = Address.free();
      Path data = Folders.create(folder.resolve(Integer.toString(id)));
      Folders.write(data.resolve("myid"), id + "\n");
      Path config =
          Folders.write(
              data.resolve("zoo.cfg"),
              CONFIG.formatted(data, address.host(), address.port()) + peers + more);
      List<String> command =
          Child.java(JVM, "org.apache.zookeeper.server.quorum.QuorumPeerMain", config.toString());
      members.add(
          new NativeServer(name + "-" + id, address, command, logs, NativeZooKeeper::answers));
    }
    return members;
  }

  /** Whether it serves clients. ClickHouse Keeper understands the question too. */
  static boolean answers(Address address) {
    try {
      return statistics(address).contains("Mode:");
    } catch (IOException notYet) {
      return false;
    }
  }

  /** How many requests it has received since its start, pings included. */
  static long requests(Address address) {
    try {
      Matcher received = Pattern.compile("Received: (\\d+)").matcher(statistics(address));
      if (!received.find()) {
        throw new Failure("ZooKeeper at " + address + " serves no clients");
      }
      return Long.parseLong(received.group(1));
    } catch (IOException e) {
      throw new Failure("Can't ask ZooKeeper at " + address, e);
    }
  }

  private static String statistics(Address address) throws IOException {
    try (Socket socket = new Socket()) {
      socket.connect(address.socket(), 1000);
      socket.setSoTimeout(1000);
      socket.getOutputStream().write("srvr".getBytes(US_ASCII));
      return new String(socket.getInputStream().readAllBytes(), US_ASCII);
    }
  }
}
