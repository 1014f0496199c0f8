/**
 * Finds what a changelog lacks: one consistent read of its table, less the changelog up to the same
 * point. May use copy, and all that it uses but store.
 */
package dev.baton.node.changelog;
