package dev.baton.coordinator.simulation;

import dev.baton.coordinator.commit.Limits;
import java.util.Set;

/** All that the nodes share. */
record Cluster(
    World world,
    Sabotage sabotage,
    Limits limits,
    Source source,
    Checker checker,
    SpoolChecker spoolChecker,
    Spool spool,
    Network network,
    FakeLedger ledger,
    FakeTarget target,
    Elections election) {

  static Cluster in(World world, Sabotage sabotage, Set<Promise> watched, Elections election) {
    Limits limits = new Limits(world.between(1, 4), world.between(1, 3));
    Source source = new Source(world);
    Checker checker = new Checker(world, source, limits, watched);
    Network network = new Network(world);
    Spool spool = new Spool();
    SpoolChecker spoolChecker = new SpoolChecker(world, source, spool, checker);
    FakeLedger ledger = new FakeLedger(world, network, checker, spoolChecker, sabotage);
    FakeTarget target = new FakeTarget(world, network, checker, limits, sabotage);

    return new Cluster(
        world,
        sabotage,
        limits,
        source,
        checker,
        spoolChecker,
        spool,
        network,
        ledger,
        target,
        election);
  }
}
