package dev.baton.node.api;

import com.google.common.util.concurrent.ThreadFactoryBuilder;
import io.grpc.netty.shaded.io.netty.channel.EventLoopGroup;
import io.grpc.netty.shaded.io.netty.channel.MultiThreadIoEventLoopGroup;
import io.grpc.netty.shaded.io.netty.channel.nio.NioIoHandler;
import java.util.concurrent.ThreadFactory;

/** The API's threads. None keeps the process alive. */
final class Threads {
  /** All gRPC sockets of the process share one thread; the default is two for each core. */
  static final EventLoopGroup SOCKETS =
      new MultiThreadIoEventLoopGroup(1, named("grpc"), NioIoHandler.newFactory());

  private Threads() {}

  static ThreadFactory named(String name) {
    return new ThreadFactoryBuilder()
        .setNameFormat("baton-" + name + "-%d")
        .setDaemon(true)
        .build();
  }
}
