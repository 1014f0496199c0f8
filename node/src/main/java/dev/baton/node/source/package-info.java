/**
 * What the pipeline needs of a source of any kind. Positions and transactions are opaque here, and
 * are stored as their text. May use config and schema.
 */
package dev.baton.node.source;
