/**
 * Turns a YAML or properties file into validated {@code Settings}, and reports all its mistakes at
 * once. It uses SnakeYAML, tls and the coordinator's names, and reaches no server.
 */
package dev.baton.node.config;
