package dev.baton.node.api;

import com.google.protobuf.Message;

/** An HTTP answer. */
record Reply(int code, String type, String body) {
  static Reply text(int code, String line) {
    return new Reply(code, "text/plain; charset=utf-8", line + "\n");
  }

  static Reply json(Message message) {
    return new Reply(200, "application/json", Json.of(message) + "\n");
  }
}
