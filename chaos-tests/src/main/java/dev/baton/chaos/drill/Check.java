package dev.baton.chaos.drill;

/** A statement about a drill, and whether it held. */
record Check(boolean held, String text) {}
