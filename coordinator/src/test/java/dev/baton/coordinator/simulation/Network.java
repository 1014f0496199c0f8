package dev.baton.coordinator.simulation;

import dev.baton.coordinator.io.Outcome;
import dev.baton.coordinator.io.Replica;
import dev.baton.coordinator.problem.Code;
import dev.baton.coordinator.problem.Problem;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** Carries requests to the replicas, badly. Like a real client it answers each exactly once. */
final class Network {
  /** The server's side of a request. */
  interface Handler<T> {
    void handle(Consumer<T> reply);
  }

  static final List<Replica> REPLICAS = List.of(new Replica("a"), new Replica("b"));
  static final Problem FAULT = Problem.of(Code.CLICKHOUSE_UNREACHABLE, "no answer", "Wait.");

  private static final int LATEST = 6000;

  private final World world;
  private final Map<Replica, Long> downUntil = new HashMap<>();

  Network(World world) {
    this.world = world;
  }

  void takeDown(Replica replica, int millis) {
    downUntil.put(replica, world.now() + millis);
  }

  boolean up(Replica replica) {
    return world.now() >= downUntil.getOrDefault(replica, 0L);
  }

  <T> void send(Replica via, Object what, Handler<T> server, Consumer<Outcome<T>> client) {
    Once<T> answer = new Once<>(client);
    boolean elsewhere = world.between(0, 1) == 0;
    world.after(
        world.between(200, 800), () -> answer.give(new Outcome.Unknown<>(FAULT, elsewhere)));
    if (!up(via)) {
      // A replica that is down refuses the connection, or hangs.
      if (elsewhere) {
        world.after(1, () -> answer.give(new Outcome.Unknown<>(FAULT, true)));
      }
      return;
    }
    if (world.suffers(Event.REQUEST_LOST, 0.02, what)) {
      return;
    }
    world.after(
        delay(Event.REQUEST_LATE, what), () -> server.handle(value -> reply(what, value, answer)));
    if (world.suffers(Event.REQUEST_REPEATED, 0.03, what)) {
      world.after(world.between(1, LATEST), () -> server.handle(unheard -> {}));
    }
  }

  private <T> void reply(Object what, T value, Once<T> answer) {
    if (!world.suffers(Event.ANSWER_LOST, 0.02, what)) {
      world.after(delay(Event.ANSWER_LATE, what), () -> answer.give(new Outcome.Known<>(value)));
    }
  }

  private int delay(Event late, Object what) {
    return world.suffers(late, 0.02, what)
        ? world.between(50, world.pick(List.of(700, LATEST)))
        : world.between(1, 20);
  }

  private static final class Once<T> {
    private final Consumer<Outcome<T>> client;
    private boolean given;

    Once(Consumer<Outcome<T>> client) {
      this.client = client;
    }

    void give(Outcome<T> outcome) {
      if (!given) {
        given = true;
        client.accept(outcome);
      }
    }
  }
}
