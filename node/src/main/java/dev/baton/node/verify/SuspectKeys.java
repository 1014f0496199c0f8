package dev.baton.node.verify;

import dev.baton.node.util.Heap;
import java.util.LinkedHashSet;
import java.util.Set;

/** The keys to recheck, as many as fit into a share of the memory. */
final class SuspectKeys {
  /** For this, and for each other list of keys. */
  static long maxBytes() {
    return Heap.ofThisProcess().keyList();
  }

  private final Set<String> keys = new LinkedHashSet<>();
  private long bytes;
  private boolean overflowed;

  void add(String key) {
    if (bytes > maxBytes()) {
      overflowed = true;
    } else if (keys.add(key)) {
      bytes += ChecksumDifference.listBytes(1, key.length() / 2);
    }
  }

  Set<String> keys() {
    return keys;
  }

  /** Whether some had no room. */
  boolean overflowed() {
    return overflowed;
  }
}
