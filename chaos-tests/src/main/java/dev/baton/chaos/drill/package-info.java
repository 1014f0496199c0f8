/**
 * Faults on real processes under a steady writer, with their gaps, checks and reports.
 *
 * <p>Uses {@code cluster}, {@code stack}, {@code proxy}, {@code workload} and {@code check}.
 */
package dev.baton.chaos.drill;
