/**
 * Compares source and target by the documented type table, sharing no code with the product.
 *
 * <p>Uses {@code stack}.
 */
package dev.baton.chaos.check;
