package dev.baton.node.api;

import dev.baton.coordinator.election.Roster;

/**
 * One source of a node, as the API reaches it.
 *
 * @param name empty in a cluster without {@code sources}
 */
public record ServedSource(String name, Operations operations, Roster roster) {}
