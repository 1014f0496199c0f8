/**
 * Proxies that put faults between a node and its servers, so that the product needs no hooks.
 *
 * <p>Uses {@code process}.
 */
package dev.baton.chaos.proxy;
