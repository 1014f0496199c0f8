/**
 * Compares targets with their sources by content, beside the stream, and repairs what differs. May
 * use batch and copy, and all that they use.
 */
package dev.baton.node.verify;
