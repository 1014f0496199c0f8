package dev.baton.chaos.proxy;

import dev.baton.chaos.process.Address;
import java.io.BufferedInputStream;
import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.jute.BinaryInputArchive;
import org.apache.zookeeper.ZooDefs.OpCode;
import org.apache.zookeeper.proto.CheckVersionRequest;
import org.apache.zookeeper.proto.CreateRequest;
import org.apache.zookeeper.proto.DeleteRequest;
import org.apache.zookeeper.proto.MultiHeader;
import org.apache.zookeeper.proto.RequestHeader;
import org.apache.zookeeper.proto.SetDataRequest;

/**
 * Makes ZooKeeper as strict as ClickHouse Keeper: a request that some version of Keeper refuses is
 * recorded, and ends its connection.
 */
public final class ZooKeeperProxy extends TcpProxy {
  private static final Set<Integer> SAFE =
      Set.of(-11, 1, 2, 3, 4, 5, 6, 7, 8, 9, 11, 12, 13, 14, 100);
  private static final int MAX_FRAME = 4 << 20;

  /** In a request for a session: after the length, the protocol's version and the last zxid. */
  private static final int TIMEOUT_OFFSET = 4 + 4 + 8;

  private final Set<Integer> seen = ConcurrentHashMap.newKeySet();
  private final Set<Integer> refused = ConcurrentHashMap.newKeySet();
  private final Set<Duration> timeouts = ConcurrentHashMap.newKeySet();

  private ZooKeeperProxy(Address upstream) {
    super(Address.free(), upstream);
  }

  public static ZooKeeperProxy before(Address upstream) {
    ZooKeeperProxy proxy = new ZooKeeperProxy(upstream);
    proxy.pass();
    return proxy;
  }

  /** All opcodes that clients have sent. */
  public Set<Integer> opcodes() {
    return new TreeSet<>(seen);
  }

  /** The opcodes that it refused. */
  public Set<Integer> violations() {
    return new TreeSet<>(refused);
  }

  /** The time-outs that clients have asked for their sessions. */
  public Set<Duration> sessionTimeouts() {
    return new TreeSet<>(timeouts);
  }

  @Override
  void forwardRequests(InputStream from, OutputStream to) throws IOException {
    DataInputStream frames = new DataInputStream(new BufferedInputStream(from));
    // The first frame asks for a session, and has no opcode.
    byte[] hello = readFrame(frames);
    timeouts.add(Duration.ofMillis(ByteBuffer.wrap(hello).getInt(TIMEOUT_OFFSET)));
    to.write(hello);
    while (true) {
      byte[] frame = readFrame(frames);
      inspect(BinaryInputArchive.getArchive(new ByteArrayInputStream(frame, 4, frame.length - 4)));
      to.write(frame);
    }
  }

  private static byte[] readFrame(DataInputStream frames) throws IOException {
    int length = frames.readInt();
    if (length < 0 || length > MAX_FRAME) {
      throw new IOException("Not a ZooKeeper request");
    }
    byte[] frame = ByteBuffer.allocate(4 + length).putInt(length).array();
    frames.readFully(frame, 4, length);
    return frame;
  }

  private void inspect(BinaryInputArchive request) throws IOException {
    RequestHeader header = new RequestHeader();
    header.deserialize(request, "header");
    seen.add(header.getType());
    if (!SAFE.contains(header.getType())) {
      throw violation(header.getType());
    }
    if (header.getType() == OpCode.multi) {
      inspectTransaction(request);
    }
  }

  private void inspectTransaction(BinaryInputArchive request) throws IOException {
    MultiHeader step = new MultiHeader();
    for (step.deserialize(request, "step"); !step.getDone(); step.deserialize(request, "step")) {
      seen.add(step.getType());
      switch (step.getType()) {
        case OpCode.create -> new CreateRequest().deserialize(request, "body");
        case OpCode.delete -> new DeleteRequest().deserialize(request, "body");
        case OpCode.setData -> new SetDataRequest().deserialize(request, "body");
        case OpCode.check -> new CheckVersionRequest().deserialize(request, "body");
        default -> throw violation(step.getType());
      }
    }
  }

  private IOException violation(int opcode) {
    refused.add(opcode);
    return new IOException("ClickHouse Keeper may refuse opcode " + opcode);
  }
}
