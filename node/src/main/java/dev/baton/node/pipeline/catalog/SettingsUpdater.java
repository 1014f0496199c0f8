package dev.baton.node.pipeline.catalog;

import dev.baton.coordinator.ledger.Position;
import dev.baton.coordinator.problem.Code;
import dev.baton.coordinator.table.TableId;
import dev.baton.node.catalog.TableState;
import dev.baton.node.clickhouse.ddl.DdlPlanner;
import dev.baton.node.clickhouse.store.EventLog;
import dev.baton.node.config.CaptureConfig;
import dev.baton.node.config.ExclusionMemory;
import dev.baton.node.config.Shards;
import dev.baton.node.pipeline.PipelineServices;
import dev.baton.node.pipeline.commit.StreamCheckpoint;
import dev.baton.node.source.SchemaSnapshot;
import dev.baton.node.targets.RowRetention;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Applies the capture settings to the catalog: at the first start, and once every live node has new
 * ones.
 */
public final class SettingsUpdater {

  private static final Logger LOG = LoggerFactory.getLogger(SettingsUpdater.class);

  private final StreamCheckpoint checkpoint;
  private final CatalogUpdater updater;
  private final PipelineServices services;
  private boolean lookedAtExcluded;

  public SettingsUpdater(
      StreamCheckpoint checkpoint, CatalogUpdater updater, PipelineServices services) {
    this.checkpoint = checkpoint;
    this.updater = updater;
    this.services = services;
  }

  /** A new cluster streams from now on, and copies what is there. */
  public void bootstrap() throws InterruptedException {
    CatalogEdit edit = updater.edit();
    if (edit.peers().isEmpty()) {
      edit.inherit(edit.capture().on(services.ddlService().firstShards()));
      services
          .turns()
          .unnamed()
          .ifPresent(it -> edit.inherit(edit.capture().alsoLearningFrom(it.capture())));
    }
    // The DDL that renamed an excluded column lies before this source's first position.
    edit.peers()
        .catalogs()
        .forEach(it -> edit.inherit(edit.capture().alsoLearningFrom(it.capture())));
    CaptureConfig capture = edit.capture();
    SchemaSnapshot schemaSnapshot =
        updater.lookup(edit.position()).schemaSnapshot(capture::captures);
    String now = schemaSnapshot.executed().toString();
    edit.moveTo(Position.after(now));
    TableRegistrar registrar = new TableRegistrar(edit, () -> now);
    registrar.expect(schemaSnapshot.tables().keySet());
    // A cluster that has lost its ledger has missed changes, which no setting means to skip.
    boolean first =
        schemaSnapshot.tables().keySet().stream()
            .noneMatch(table -> wasWritten(edit.planner(), table, capture.target(table)));
    for (TableId table : schemaSnapshot.tables().keySet()) {
      registrar.admit(
          table,
          schemaSnapshot,
          capture.snapshots(table) || !first
              ? TableRegistrar.SourceRows.UNKNOWN
              : TableRegistrar.SourceRows.IGNORED);
    }
    rememberExcluded(edit);
    updater.store(edit, "first start");
  }

  private static boolean wasWritten(DdlPlanner planner, TableId table, TableId target) {
    return (planner.sharing().isShared() && planner.isMerged(target, Set.of()))
        ? planner.holdsRowsOf(table, target)
        : planner.isOwn(target);
  }

  public boolean isDue() {
    return services.settingsAreDue(checkpoint.catalog()) || lacksExcludedNames();
  }

  public void adopt() throws InterruptedException {
    Shards shards = services.nextShards(checkpoint.catalog());
    if (services.captureIsDue(checkpoint.catalog())) {
      adoptSettings();
    } else if (!shards.equals(checkpoint.catalog().capture().shards())) {
      adoptShards(shards);
    } else {
      CatalogEdit edit = updater.edit();
      rememberExcluded(edit);
      updater.commit(edit, "the names of excluded columns");
    }
  }

  /** An imported catalog has none, nor has one of format 1, whose nodes could not read them. */
  private boolean lacksExcludedNames() {
    CaptureConfig capture = checkpoint.catalog().capture();
    return !lookedAtExcluded
        && capture.excludedNames().isEmpty()
        && !capture.exclusions().isEmpty()
        && services.allUpgraded().getAsBoolean();
  }

  private void rememberExcluded(CatalogEdit edit) {
    if (!edit.capture().exclusions().isEmpty()) {
      edit.inherit(
          new ExclusionMemory(edit.capture())
              .addTables(updater.lookup(edit.position()).columnNames())
              .capture());
    }
    lookedAtExcluded = true;
  }

  private void adoptShards(Shards next) throws InterruptedException {
    CatalogEdit edit = updater.edit();
    // Another source may have been first.
    if (edit.capture().shards().change() < next.change()) {
      ShardFollower.adopt(edit, next);
    }
    String cause = "the shards have the weights " + edit.capture().shards().weights();
    updater.commit(edit, cause);
    updater.record(EventLog.Kind.SETTINGS, cause);
    LOG.info("From now on, {}", cause);
  }

  private void adoptSettings() throws InterruptedException {
    CatalogEdit edit = updater.edit();
    CaptureConfig last = edit.capture();
    CaptureConfig next = services.capture().learningFrom(last);
    Predicate<TableId> hasNewRules = table -> !next.hasRulesOf(last, table);

    edit.select(next);
    SchemaSnapshot schemaSnapshot = updater.lookup(edit.position()).schemaSnapshot(next::captures);
    TableRegistrar registrar = new TableRegistrar(edit, schemaSnapshot.executed()::toString);
    List<TableState.Live> tables = edit.catalog().live();
    registrar.expect(schemaSnapshot.tables().keySet());
    // One may be given the target that another leaves.
    tables.stream()
        .filter(live -> !live.layout().target().equals(next.target(live.id())))
        .forEach(live -> edit.remove(live.id()));
    for (TableState.Live live : tables) {
      List<String> columns =
          TargetSpecs.of(live.definition(), next, live.exactDates()).main().names();
      boolean purge =
          last.archives(live.id())
              && (!next.archives(live.id())
                  || RowRetention.of(next, live.id()).compareTo(RowRetention.of(last, live.id()))
                      < 0);
      if (hasNewRules.test(live.id())) {
        // The old rules may be why its target refuses them.
        updater.discardStuckRows(edit, live.id());
      }
      if (purge
          || !live.layout().target().equals(next.target(live.id()))
          || !live.layout().columns().equals(columns)) {
        registrar.renew(live, live.since(), TableRegistrar.SourceRows.UNKNOWN, false);
      } else if (hasNewRules.test(live.id())
          || (live.keyed() && next.logsChanges(live.id()) != (live.changelog() != null))) {
        registrar.renew(live, live.since(), TableRegistrar.SourceRows.SAME, false);
      }
    }
    for (TableId table : schemaSnapshot.tables().keySet()) {
      TableState entry = checkpoint.catalog().tables().get(table);
      if (!(entry instanceof TableState.Live)
          && (!(entry instanceof TableState.Halted halted)
              || halted.problem().code() == Code.TABLE_UNSUPPORTED
              || hasNewRules.test(table))) {
        registrar.admit(table, schemaSnapshot, TableRegistrar.SourceRows.UNKNOWN);
      }
    }
    rememberExcluded(edit);
    String cause = "every live node has the new settings";
    updater.commit(edit, cause);
    updater.record(EventLog.Kind.SETTINGS, cause);
    LOG.info("New settings are in force: every live node has them");
  }
}
