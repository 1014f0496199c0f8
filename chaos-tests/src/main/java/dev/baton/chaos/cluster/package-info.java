/**
 * Drives Baton's nodes as processes, through the public interface alone.
 *
 * <p>Uses {@code stack}, {@code proxy}, {@code process} and the API.
 */
package dev.baton.chaos.cluster;
