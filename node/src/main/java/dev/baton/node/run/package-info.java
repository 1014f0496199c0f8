/**
 * Puts a node together, and answers for it: status, metrics and the operators' commands. May use
 * every other package but check and cli.
 */
package dev.baton.node.run;
