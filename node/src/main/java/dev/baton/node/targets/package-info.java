/**
 * What the pipeline and the snapshots ask of the database that they write to, and the plain values
 * that they store about it. May use config, schema and codec.
 */
package dev.baton.node.targets;
