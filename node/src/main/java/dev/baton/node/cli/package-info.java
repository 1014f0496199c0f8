/**
 * The command line: {@code run} hosts a node, {@code check} and {@code import} go to the servers,
 * and the other commands are clients of the gRPC API. May use altinity, check, config, api and run.
 */
package dev.baton.node.cli;
