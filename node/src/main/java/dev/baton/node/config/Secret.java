package dev.baton.node.config;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;

/** A password or token, which never prints. */
public record Secret(String reveal) {
  /** By which two secrets can be told apart. */
  public String digest() {
    return Hashing.sha256().hashString("digest of " + reveal, UTF_8).toString().substring(0, 16);
  }

  @Override
  public String toString() {
    return "(secret)";
  }
}
