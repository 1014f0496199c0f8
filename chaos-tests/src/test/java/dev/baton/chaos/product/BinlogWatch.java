package dev.baton.chaos.product;

import dev.baton.chaos.proxy.Trap;
import dev.baton.chaos.proxy.Wire;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Tells what some work put into the binlog, and which tables were copied for it. */
final class BinlogWatch {
  private static final Pattern TARGET = Pattern.compile("INSERT INTO `([^`]*)`\\.`([^`]*)` ");

  private final Scene scene;
  private List<String> start = List.of();

  BinlogWatch(Scene scene) {
    this.scene = scene;
  }

  List<String> copiedAfter(String... statements) {
    return copiedAfter(() -> scene.mysql(statements));
  }

  /** The tables that took copied rows until the cluster had caught up with the work. */
  List<String> copiedAfter(Runnable work) {
    scene.cluster.awaitCaughtUp();
    List<List<String>> files = scene.stack.mysql().rows("SHOW BINARY LOGS");
    start = files.get(files.size() - 1);
    try (Trap inserts = scene.traps().watch(Wire.STREAMED.negate())) {
      work.run();
      scene.cluster.awaitCaughtUp();
      return inserts.caught().stream()
          .map(request -> TARGET.matcher(request.parameters().getOrDefault("query", "")))
          .filter(Matcher::lookingAt)
          .filter(insert -> insert.group(1).equals(scene.name))
          .map(insert -> insert.group(2))
          .distinct()
          .sorted()
          .toList();
    }
  }

  /** The type and the text of each event of the last work, to show that it was logged as meant. */
  List<String> logged() {
    return scene
        .stack
        .mysql()
        .rows("SHOW BINLOG EVENTS IN '%s' FROM %s".formatted(start.get(0), start.get(1)))
        .stream()
        .flatMap(event -> Stream.of(event.get(2), event.get(5)))
        .toList();
  }
}
