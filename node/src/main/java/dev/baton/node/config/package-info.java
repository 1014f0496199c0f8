/**
 * Turns a YAML or properties file into validated {@code Settings}, and reports all its mistakes at
 * once. Every other package may use it; it uses SnakeYAML and the coordinator's names, and reaches
 * no server.
 */
package dev.baton.node.config;
