package dev.baton.chaos.random;

import dev.baton.chaos.cluster.Cluster;

/** A copy mends whatever the stream got wrong, so a test of the stream must see that none ran. */
final class Copies {
  private Copies() {}

  /** The highest version of a copied row in the cluster's database. Theirs are the odd ones. */
  static long latest(Cluster cluster) {
    return cluster
        .stack()
        .clickhouse()
        .number(
            "SELECT max(_version) FROM merge('%s', '') WHERE _version %% 2 = 1"
                .formatted(cluster.name()));
  }
}
