/**
 * Reads and runs case files: MySQL statements with steps and checks between them.
 *
 * <p>Uses {@code cluster}, {@code check}, {@code stack} and {@code process}.
 */
package dev.baton.chaos.cases;
