/**
 * What MySQL's tables look like, and what a statement in the binlog does to them. Uses JDBC and the
 * coordinator's vocabulary.
 */
package dev.baton.node.schema;
