/**
 * Writers that know what they changed, and the check that a view saw each change once.
 *
 * <p>Uses {@code stack} and {@code process}.
 */
package dev.baton.chaos.workload;
