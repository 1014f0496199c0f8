/** What can go wrong, as stable codes with a message and a fix. Uses only table names. */
package dev.baton.coordinator.problem;
