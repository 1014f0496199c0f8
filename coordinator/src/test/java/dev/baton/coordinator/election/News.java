package dev.baton.coordinator.election;

import java.util.ArrayList;
import java.util.List;

/** Writes down what an election tells it. */
final class News implements Election.Listener {
  final List<String> heard = new ArrayList<>();

  @Override
  public void elected(String why) {
    heard.add("elected: " + why);
  }

  @Override
  public void deposed(String why) {
    heard.add("deposed: " + why);
  }
}
