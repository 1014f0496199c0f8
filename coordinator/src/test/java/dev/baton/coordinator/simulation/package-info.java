/**
 * Runs the production coordinator on several nodes against fake time, servers and election. A seed
 * decides everything that happens. May use only the coordinator's public ports.
 */
package dev.baton.coordinator.simulation;
