package dev.baton.node.altinity;

import dev.baton.coordinator.ledger.Ledger;
import dev.baton.coordinator.problem.Code;
import dev.baton.coordinator.problem.Problem;
import dev.baton.coordinator.problem.ProblemException;
import dev.baton.node.config.Settings;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Logs a warning when a cluster is about to start afresh, though it could go on from the
 * connector's offset.
 */
public final class ImportWarning {
  private static final Logger LOG = LoggerFactory.getLogger(ImportWarning.class);

  private ImportWarning() {}

  public static void warn(Settings settings, Supplier<Ledger> ledger) {
    try {
      if (settings.connector().preceded() && !ledger.get().hasStarted()) {
        Offset.read(settings).ifPresent(offset -> LOG.warn("{}", problem(settings, offset)));
      }
    } catch (ProblemException e) {
      // Then there is nothing to import either; "baton check" tells why.
      LOG.debug("No offset of the connector: {}", e.getMessage());
    }
  }

  private static Problem problem(Settings settings, Offset offset) {
    return settings.capture().snapshotExisting()
        ? Problem.of(
            Code.NOT_IMPORTED,
            "Baton starts without the connector's offset, and copies every table again",
            "See to it that the connector has stopped.")
        : Problem.of(
            Code.NOT_IMPORTED,
            "Baton starts without the connector's offset and without a snapshot, so it misses the changes in between",
            "Stop the connector, and run \"baton position set --gtids %s\" or \"baton resync --all\"."
                .formatted(offset.text()));
  }
}
