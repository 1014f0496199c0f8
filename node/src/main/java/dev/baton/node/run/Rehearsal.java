package dev.baton.node.run;

import dev.baton.node.catalog.Catalog;
import dev.baton.node.source.BinlogReader;
import dev.baton.node.source.GtidSet;
import dev.baton.node.source.Source;
import dev.baton.node.types.RowEncoder;

/** Loads, on a follower, the classes that a takeover would otherwise wait for. Writes nothing. */
final class Rehearsal {
  private Rehearsal() {}

  static void run(Parts parts, Catalog catalog) throws InterruptedException {
    catalog.live().stream()
        .limit(100)
        .forEach(
            live ->
                new RowEncoder(live.definition(), live.layout().columns(), catalog.dates())
                    .selectList());
    Source.Choice source = parts.source().choose(new GtidSet());
    BinlogReader.open(
            source.server(), source.state().executed().toString(), parts.settings().buffer())
        .close();
    parts.clickHouse().sink.rehearse();
  }
}
