/**
 * Output that looks good on a terminal and reads well in a file.
 *
 * <p>Uses no other package of Baton's.
 */
package dev.baton.chaos.terminal;
