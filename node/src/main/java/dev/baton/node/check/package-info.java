/**
 * Tries a configuration against its servers, changes nothing there, and lists every problem with
 * its fix. May use every package but api, copy, changelog, run and cli.
 */
package dev.baton.node.check;
