package dev.baton.chaos.workload;

/**
 * One row that a view must see. No two are equal: ids are never used again, and each insert or
 * update writes a new revision.
 *
 * @param revision 0 for a delete
 */
public record Change(String table, long id, long revision) {
  static Change delete(String table, long id) {
    return new Change(table, id, 0);
  }
}
