package dev.baton.node.codec;

import dev.baton.coordinator.problem.ProblemException;

/** Steps through the rows of version 2 rows events, in place. Needs no table definition. */
public final class RowCursor {
  /** The kinds of rows event. */
  public enum Kind {
    INSERT,
    UPDATE,
    PARTIAL_UPDATE,
    DELETE
  }

  /** After the table number and the flags. */
  private static final int EXTRA_DATA = 8;

  private static final int PARTIAL_JSON = 1;
  private static final byte[] NOTHING = new byte[0];

  private final TableMap map;
  private final int partialBitmapLength;

  /** For each column, its place among the table's JSON columns; or -1. */
  private final int[] documentNumbers;

  private final RowImage before;
  private final RowImage after;

  /**
   * Whether the table has columns for {@link PlainValues}, and whether this row has yet to get
   * them.
   */
  private final boolean converts;

  private boolean unconverted;

  private Kind kind = Kind.INSERT;
  private byte[] body = NOTHING;
  private int position;

  /** Where this row's bits say which documents are logged as differences; or -1. */
  private int partialBitmap = -1;

  public RowCursor(TableMap map) {
    this.map = map;
    int[] widths = new int[map.columns().size()];
    documentNumbers = new int[widths.length];
    int documents = 0;
    for (int i = 0; i < widths.length; i++) {
      TableMapColumn column = map.columns().get(i);
      widths[i] = column.width();
      documentNumbers[i] = column.type() == BinlogType.JSON ? documents++ : -1;
    }
    partialBitmapLength = Bytes.bitmapLength(documents);
    converts = map.columns().stream().anyMatch(column -> column.type() != column.type().plain());
    before = new RowImage(widths);
    after = new RowImage(widths);
  }

  /** Stands before the first row of an event's body: what follows its header, without checksum. */
  public void open(Kind kind, byte[] body) {
    this.kind = kind;
    this.body = body;
    partialBitmap = -1;
    before.clear();
    after.clear();
    try {
      EventReader header = new EventReader(body);
      header.skip(EXTRA_DATA);
      header.skip(header.number(2) - 2);
      int columns = header.packed();
      if (columns != map.columns().size()) {
        throw malformed();
      }
      if (kind != Kind.INSERT) {
        before.open(body, header.skip(Bytes.bitmapLength(columns)));
      }
      if (kind != Kind.DELETE) {
        after.open(body, header.skip(Bytes.bitmapLength(columns)));
      }
      position = header.position();
    } catch (IndexOutOfBoundsException e) {
      throw malformed();
    }
  }

  /** Whether each image of this event holds every column's whole value. */
  public boolean complete() {
    return switch (kind) {
      case INSERT -> after.complete();
      case UPDATE -> before.complete() && after.complete();
      case PARTIAL_UPDATE -> false;
      case DELETE -> before.complete();
    };
  }

  /** Steps to the next row, if there is one. */
  public boolean next() {
    int start = position;
    if (start == body.length) {
      // A cursor outlives its event, which may be large.
      body = NOTHING;
      position = 0;
      before.clear();
      after.clear();
      return false;
    }
    try {
      if (kind != Kind.INSERT) {
        position = before.read(position);
      }
      if (kind == Kind.PARTIAL_UPDATE) {
        partialBitmap = (body[position++] & PARTIAL_JSON) == 0 ? -1 : position;
        position += partialBitmap < 0 ? 0 : partialBitmapLength;
      }
      if (kind != Kind.DELETE) {
        position = after.read(position);
      }
    } catch (IndexOutOfBoundsException e) {
      throw malformed();
    }
    if (position == start || position > body.length) {
      throw malformed();
    }
    unconverted = converts;
    return true;
  }

  /** As {@link #next}, but false for what doesn't fit the table map. */
  public boolean nextIfItFits() {
    try {
      return next();
    } catch (ProblemException misread) {
      return false;
    }
  }

  /**
   * Makes the most of a row that is not {@link #complete}: an update's new image takes the columns
   * that it lacks from the old one, and JSON differences become documents. Once for each row.
   */
  public void fill() {
    convert();
    if (kind == Kind.UPDATE || kind == Kind.PARTIAL_UPDATE) {
      after.fillFrom(
          before,
          column ->
              partialBitmap >= 0
                  && documentNumbers[column] >= 0
                  && Bytes.bit(body, partialBitmap, documentNumbers[column]));
    }
  }

  /** The row as it was, in an update or a delete. */
  public RowImage before() {
    convert();
    return before;
  }

  /** The row as it is, in an insert or an update. */
  public RowImage after() {
    convert();
    return after;
  }

  /** Whether this update changes the stored bytes of any of these columns, given by index. */
  public boolean changed(int[] columns) {
    convert();
    for (int column : columns) {
      if (after.differsFrom(before, column)) {
        return true;
      }
    }
    return false;
  }

  /** On demand, since a row that is merely counted needs none of it. */
  private void convert() {
    if (unconverted) {
      unconverted = false;
      RowBuffer values = new RowBuffer(0);
      if (kind != Kind.INSERT) {
        before.copyPlain(map, values);
      }
      if (kind != Kind.DELETE) {
        after.copyPlain(map, values);
      }
      before.movedTo(values.array());
      after.movedTo(values.array());
    }
  }

  private ProblemException malformed() {
    return TableMap.unreadable("a rows event of " + map.table() + " doesn't fit its table map");
  }
}
