package dev.baton.node.pipeline.batch;

import dev.baton.coordinator.table.TableId;
import dev.baton.node.codec.DateRange;
import dev.baton.node.codec.PartialEncoder;
import dev.baton.node.codec.RowBuffer;
import dev.baton.node.codec.RowEncoder;
import dev.baton.node.codec.RowImage;
import dev.baton.node.codec.TableMap;
import dev.baton.node.config.Secret;
import dev.baton.node.schema.TableDefinition;
import dev.baton.node.targets.Layout;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Encodes one table's rows for one target, as {@link Layout#streamed} has them. */
final class TargetEncoder {
  private final TableId table;
  private final TargetBuffer buffer;
  private final RowEncoder encoder;
  private final Supplier<PartialEncoder> newPartialEncoder;
  private final RowBuffer source = new RowBuffer(0);
  private final boolean timed;
  private @Nullable PartialEncoder partialEncoder;

  TargetEncoder(
      TableDefinition table, Layout layout, DateRange dates, Secret salt, TargetBuffer buffer) {
    this.table = table.id();
    this.buffer = buffer;
    this.encoder = layout.encoder(table, dates, salt);
    this.newPartialEncoder =
        () ->
            new PartialEncoder(
                table, layout.columns(), dates, layout.mapping().masking(table.id(), salt));
    this.timed = !layout.mapping().timeColumn().isEmpty();
    layout.tenant().ifPresent(tenant -> source.writeString(tenant.source()));
    buffer.add(this);
  }

  TableId table() {
    return table;
  }

  /** Where its rows go. */
  TargetBuffer buffer() {
    return buffer;
  }

  /** Why the table's definition must not decode that map's rows. */
  Optional<String> disagreement(TableMap map) {
    return encoder.disagreement(map);
  }

  long expectedBytes(RowImage image) {
    return encoder.expectedBytes(image);
  }

  void encode(RowImage image, long commitMicros, RowBuffer out) {
    if (image.complete()) {
      encoder.encode(image, out);
    } else {
      partialEncoder = partialEncoder == null ? newPartialEncoder.get() : partialEncoder;
      partialEncoder.encode(image, out);
    }
    if (source.size() > 0) {
      out.write(source.array(), 0, source.size());
    }
    if (timed) {
      out.writeLong(commitMicros);
    }
  }

  /** How many dates were adjusted since the last call. */
  long takeAdjusted() {
    return encoder.takeAdjusted() + (partialEncoder == null ? 0 : partialEncoder.takeAdjusted());
  }
}
