package dev.baton.node.altinity;

import dev.baton.node.clickhouse.AdHocQueries;
import dev.baton.node.clickhouse.Fault;
import dev.baton.node.config.Configuration;
import dev.baton.node.config.ConnectorSettings;
import dev.baton.node.config.Settings;
import dev.baton.node.config.StoreSettings;
import java.util.ArrayList;
import java.util.List;

/** Keeps Baton out of the connector's own tables, where only their columns tell whose they are. */
public final class ConnectorTables {
  static final String OFFSET_COLUMN = "offset_val";
  private static final String HISTORY_COLUMN = "history_data";

  private ConnectorTables() {}

  /** With Baton's default in the place of each such table, and a warning that says so. */
  public static Configuration avoid(Configuration configuration) {
    Settings settings = configuration.settings();
    List<String> warnings = new ArrayList<>(configuration.warnings());
    StoreSettings ledger =
        own(settings, settings.ledger(), settings.standardLedger(), OFFSET_COLUMN, warnings);
    StoreSettings history =
        own(settings, settings.history(), settings.standardHistory(), HISTORY_COLUMN, warnings);
    ConnectorSettings connector = settings.connector();
    return new Configuration(
        configuration.sources().stream()
            .map(
                source ->
                    source.with(
                        ledger,
                        history,
                        ledger.equals(settings.ledger()) ? connector : connector.confirmed()))
            .toList(),
        warnings,
        configuration.digests());
  }

  private static StoreSettings own(
      Settings settings,
      StoreSettings named,
      StoreSettings standard,
      String column,
      List<String> warnings) {
    try {
      if (named.table().equals(standard.table())
          || !AdHocQueries.each(
                  named.servers(),
                  settings.target(),
                  server -> AdHocQueries.hasColumn(server, named.table(), column))
              .contains(true)) {
        return named;
      }
    } catch (Fault down) {
      // The node waits for that server as ever, and then refuses a table that is not its own.
      return named;
    }
    warnings.add(
        "%s has the columns of Altinity's connector, so Baton uses %s on the replicas. Take that table's keys out of the file before you drop it."
            .formatted(named.table(), standard.table()));
    return standard;
  }
}
