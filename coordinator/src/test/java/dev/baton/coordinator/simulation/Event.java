package dev.baton.coordinator.simulation;

/** Things that the simulation must bring about, or its passing would prove little. */
enum Event {
  CRASH,
  FREEZE,
  STOP,
  SWITCHOVER,
  SEAT_MOVED,
  TWO_LEADERS,
  OVERTAKEN,
  REPLICA_DOWN,
  REQUEST_LOST,
  REQUEST_LATE,
  REQUEST_REPEATED,
  ANSWER_LOST,
  ANSWER_LATE,
  STALE_READ,
  WRITE_REJECTED,
  INSERT_STALLED,
  DEDUPLICATED,
  FENCED,
  FENCED_WRONGLY,
  REFUSED,
  REPLAYED,
  ABANDONED,
  AMENDED,
  HALTED,
  PAUSED,
  PENDING_AT_LIMIT
}
