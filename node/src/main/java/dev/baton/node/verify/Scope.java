package dev.baton.node.verify;

/**
 * What one pass reads, and how finely it sums.
 *
 * @param bits that name a piece of the sums; or {@link #BY_KEY}, for a sum of each key's own
 */
record Scope(Pieces within, int bits) {
  static final int BY_KEY = -1;

  /** The name of a row's sum, given the SQL for its key's text and hash. */
  String sum(String key, String keyHash, Pieces.Side side) {
    return bits == BY_KEY ? key : Pieces.number(keyHash, bits, side);
  }

  String sum(String key) {
    return bits == BY_KEY ? key : Long.toString(Pieces.number(key, bits));
  }
}
