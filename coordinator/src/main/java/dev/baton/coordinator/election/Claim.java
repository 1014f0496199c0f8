package dev.baton.coordinator.election;

import java.util.Optional;

/** Who took the seat, and why. */
record Claim(Run run, NodeId id, String why) {
  static Claim of(Fields fields) {
    return new Claim(
        new Run(fields.text("run")), new NodeId(fields.text("id")), fields.text("why"));
  }

  static Optional<Claim> ifAny(Fields fields) {
    return fields.text("run").isEmpty() ? Optional.empty() : Optional.of(of(fields));
  }

  Fields fields() {
    return new Fields().with("run", run).with("id", id).with("why", why);
  }
}
