/**
 * A newcomer's first minute: three nodes, two faults, and the proof that no row was harmed.
 *
 * <p>Uses {@code cluster}, {@code workload}, {@code check}, {@code terminal} and what they use.
 */
package dev.baton.chaos.demo;
