package dev.baton.node.verify;

import dev.baton.v1.Verification.Difference.Kind;

/**
 * A key whose rows differ.
 *
 * @param key its canonical text
 * @param version the highest that the target has for it, unsigned; 0 if none
 * @param wrongRows how many live rows the target has for it
 */
record Difference(Kind kind, String key, long version, int wrongRows) {}
