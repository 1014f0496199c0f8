/**
 * The command line: {@code run} sets up logging and hosts a node, and the other commands are
 * clients of the gRPC API. It may use every other package, and none uses it.
 */
package dev.baton.node.cli;
