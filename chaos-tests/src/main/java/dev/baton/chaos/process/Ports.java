package dev.baton.chaos.process;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.net.ServerSocket;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;

/**
 * Hands out ports that stay free while their server is down. They lie below the ephemeral range, so
 * no outgoing connection takes one, and each is a locked byte of a file, so no other stack does.
 */
final class Ports {
  static final String LOOPBACK = "127.0.0.1";
  private static final int FIRST = 20_000;
  private static final int COUNT = 12_000;
  private static final FileChannel FILE = open();
  private static final List<FileLock> held = new ArrayList<>();
  private static final int START = ThreadLocalRandom.current().nextInt(COUNT);
  private static int tried;

  private Ports() {}

  static synchronized int reserve() {
    while (tried < COUNT) {
      int port = FIRST + (START + tried++) % COUNT;
      if (lock(port) && isFree(port)) {
        return port;
      }
    }
    throw new Failure("No free port is left; this command holds " + held.size());
  }

  private static boolean lock(int port) {
    try {
      FileLock lock = FILE.tryLock(port, 1, false);
      return lock != null && held.add(lock);
    } catch (IOException e) {
      throw new Failure("Can't reserve a port", e);
    }
  }

  private static boolean isFree(int port) {
    try (ServerSocket socket = new ServerSocket()) {
      socket.bind(new Address(LOOPBACK, port).socket());
      return true;
    } catch (IOException taken) {
      return false;
    }
  }

  private static FileChannel open() {
    try {
      return FileChannel.open(Folders.cache().resolve("ports.lock"), CREATE, WRITE);
    } catch (IOException e) {
      throw new Failure("Can't write to " + Folders.cache(), e);
    }
  }
}
