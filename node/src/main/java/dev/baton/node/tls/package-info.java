/**
 * Certificates, keys and their checks, once for all of Baton's links, and what a refusal means.
 * Every other package may use it; it uses the JDK's TLS and the coordinator's problems.
 */
package dev.baton.node.tls;
