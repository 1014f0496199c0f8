package dev.baton.coordinator.election;

import java.util.Optional;

/** The note that a holder leaves when it resigns. */
record Handover(Optional<NodeId> successor, String why) {
  static Optional<Handover> ifAny(Fields fields) {
    if (!Boolean.parseBoolean(fields.text("resigned"))) {
      return Optional.empty();
    }
    Optional<NodeId> successor =
        Optional.of(fields.text("successor")).filter(id -> !id.isEmpty()).map(NodeId::new);
    return Optional.of(new Handover(successor, fields.text("resigned.why")));
  }

  Fields addTo(Fields fields) {
    return fields
        .with("resigned", true)
        .with("successor", successor.map(NodeId::value).orElse(""))
        .with("resigned.why", why);
  }
}
