/** The name of a table, which is all that this module knows of one. Uses no other package. */
package dev.baton.coordinator.table;
