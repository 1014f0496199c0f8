package dev.baton.chaos.drill;

import dev.baton.chaos.terminal.Screen;

/** What the counting views made of the changes that MySQL committed. */
record Rows(long committed, long lost, long duplicated) {
  Rows plus(Rows other) {
    return new Rows(committed + other.committed, lost + other.lost, duplicated + other.duplicated);
  }

  Rows minus(Rows other) {
    return new Rows(committed - other.committed, lost - other.lost, duplicated - other.duplicated);
  }

  boolean isExactlyOnce() {
    return committed > 0 && lost == 0 && duplicated == 0;
  }

  @Override
  public String toString() {
    return "%s changes, %s rows lost, %s duplicated"
        .formatted(Screen.count(committed), Screen.count(lost), Screen.count(duplicated));
  }
}
