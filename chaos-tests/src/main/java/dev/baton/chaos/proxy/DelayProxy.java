package dev.baton.chaos.proxy;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.baton.chaos.process.Address;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.Socket;
import java.time.Duration;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentLinkedQueue;

/**
 * A long link: each byte takes half the round trip, either way. Both ends still talk TCP to a
 * neighbour, so it has the delay of such a link, but not its window or its handshake.
 */
public final class DelayProxy extends Proxy {
  private static final int PIECE = 256 << 10;
  private static final int MOST_PIECES = 1024;

  private final long oneWayNanos;

  private DelayProxy(Address upstream, Duration roundTrip) {
    super(Address.free(), upstream);
    oneWayNanos = roundTrip.toNanos() / 2;
  }

  public static DelayProxy before(Address upstream, Duration roundTrip) {
    DelayProxy proxy = new DelayProxy(upstream, roundTrip);
    proxy.pass();
    return proxy;
  }

  @Override
  void serve(Socket client) throws IOException {
    Socket server = dial();
    inBackground(() -> new Lane().carry(server, client), client, server);
    try {
      new Lane().carry(client, server);
    } finally {
      discard(server);
    }
  }

  /** Bytes under way; a negative length stands for the end. */
  private static final class Piece {
    final byte[] bytes;
    final int length;
    final long due;

    Piece(byte[] bytes, int length, long due) {
      this.length = length;
      this.bytes = bytes;
      this.due = due;
    }
  }

  /** One direction of a connection. Its arrays are used again, to leave the processors alone. */
  private final class Lane {
    private final BlockingQueue<Piece> underWay = new ArrayBlockingQueue<>(MOST_PIECES);
    private final Queue<byte[]> spare = new ConcurrentLinkedQueue<>();

    void carry(Socket from, Socket to) throws IOException {
      Thread sender = inBackground(() -> deliver(to.getOutputStream()), from, to);
      InputStream in = from.getInputStream();
      for (int read = 0; read >= 0; ) {
        byte[] bytes = Objects.requireNonNullElseGet(spare.poll(), () -> new byte[PIECE]);
        try {
          read = in.read(bytes);
        } catch (IOException closed) {
          read = -1;
        }
        Piece piece = new Piece(bytes, read, System.nanoTime() + oneWayNanos);
        while (sender.isAlive() && !underWay.offer(piece)) {
          Uninterruptibles.sleepUninterruptibly(Duration.ofMillis(1));
        }
      }
      Uninterruptibles.joinUninterruptibly(sender);
    }

    private void deliver(OutputStream out) throws IOException {
      while (true) {
        Piece piece = Uninterruptibles.takeUninterruptibly(underWay);
        Uninterruptibles.sleepUninterruptibly(Duration.ofNanos(piece.due - System.nanoTime()));
        if (piece.length < 0) {
          return;
        }
        out.write(piece.bytes, 0, piece.length);
        spare.add(piece.bytes);
      }
    }
  }
}
