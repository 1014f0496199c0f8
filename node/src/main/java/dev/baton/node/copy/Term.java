package dev.baton.node.copy;

import dev.baton.node.catalog.Committed;
import dev.baton.node.catalog.CopyReports;
import dev.baton.node.catalog.CutPoints;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * The leadership that a copy works for.
 *
 * @param committed empty once it is over
 */
public record Term(
    Supplier<Optional<Committed>> committed, CopyReports reports, CutPoints cutPoints) {}
