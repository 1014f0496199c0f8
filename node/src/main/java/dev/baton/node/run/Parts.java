package dev.baton.node.run;

import dev.baton.coordinator.election.NodeId;
import dev.baton.coordinator.election.Roster;
import dev.baton.coordinator.role.Coordinator;
import dev.baton.node.catalog.Adjustments;
import dev.baton.node.changelog.ChangelogCopier;
import dev.baton.node.config.Settings;
import dev.baton.node.copy.Copier;
import dev.baton.node.source.Source;
import dev.baton.node.verify.Verifier;

/** The running parts of a node, for those that watch or command them. */
record Parts(
    Settings settings,
    Roster roster,
    Coordinator coordinator,
    Feeds feeds,
    Source source,
    ClickHouse clickHouse,
    Copier copier,
    Verifier verifier,
    ChangelogCopier changelogs,
    Adjustments adjustments,
    Lag lag,
    Rates rates) {
  NodeId self() {
    return settings.node().id();
  }
}
