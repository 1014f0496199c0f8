package dev.baton.coordinator.problem;

/** The stable names of problems. {@code docs/problems.md} lists each. */
public enum Code {
  KEEPER_UNREACHABLE(Severity.NOTICE),
  NO_STANDBY(Severity.NOTICE),
  DUPLICATE_NODE_ID(Severity.NOTICE),
  DUPLICATE_ADDRESS(Severity.NOTICE),
  SETTINGS_DIFFER(Severity.NOTICE),
  BINLOG_RETENTION(Severity.NOTICE),
  NO_QUORUM(Severity.NOTICE),
  REPLICA_LACKS_TABLE(Severity.NOTICE),
  REPLICA_LACKS_VIEW(Severity.NOTICE),
  REPLICA_UNHEALTHY(Severity.NOTICE),
  SHARDS_DIFFER(Severity.NOTICE),
  FOREIGN_KEY_CASCADE(Severity.NOTICE),
  VALUE_ADJUSTED(Severity.NOTICE),
  REPLAY_ABANDONED(Severity.NOTICE),
  VIEW_OUTDATED(Severity.NOTICE),
  ROWS_KEPT(Severity.NOTICE),
  ERASE_OVERDUE(Severity.NOTICE),
  NO_TABLES(Severity.NOTICE),
  EXCLUSION_UNMATCHED(Severity.NOTICE),
  ROWS_DIFFER(Severity.NOTICE),
  VIEW_CANNOT_DEDUPLICATE(Severity.NOTICE),
  COPY_FAILING(Severity.NOTICE),
  ROWS_INCOMPLETE(Severity.NOTICE),
  COPY_REPEATING(Severity.NOTICE),
  SETTING_DOUBTFUL(Severity.NOTICE),
  COLUMN_UNFAITHFUL(Severity.NOTICE),
  NOT_IMPORTED(Severity.NOTICE),

  NO_LEADER(Severity.WAITING),
  SOURCE_UNREACHABLE(Severity.WAITING),
  CLICKHOUSE_UNREACHABLE(Severity.WAITING),
  LEDGER_UNREACHABLE(Severity.WAITING),
  INSERT_DELAYED(Severity.WAITING),
  SCHEMA_CHANGE_WAITING(Severity.WAITING),
  HISTORY_BEHIND(Severity.WAITING),

  SETTING_WRONG(Severity.HALTED),
  IMPORT_REFUSED(Severity.HALTED),
  ACCESS_DENIED(Severity.HALTED),
  TLS_REFUSED(Severity.HALTED),
  SOURCE_MISCONFIGURED(Severity.HALTED),
  CLICKHOUSE_MISCONFIGURED(Severity.HALTED),
  BINLOG_PURGED(Severity.HALTED),
  SOURCE_LACKS_TRANSACTIONS(Severity.HALTED),
  UNSUPPORTED_EVENT(Severity.HALTED),
  HEAP_TOO_SMALL(Severity.HALTED),
  FORMAT_TOO_NEW(Severity.HALTED),
  EPOCH_TAKEN(Severity.HALTED),

  TARGET_REJECTS(Severity.TABLE),
  TARGET_UNSUITABLE(Severity.TABLE),
  TARGET_CLAIMED(Severity.TABLE),
  TABLE_UNSUPPORTED(Severity.TABLE),
  SCHEMA_CHANGED(Severity.TABLE),

  VALUE_UNSUPPORTED(Severity.TABLE);

  /** What a problem does to the stream. */
  public enum Severity {
    /** It flows. */
    NOTICE,
    /** One table is halted; the others flow. */
    TABLE,
    /** It stands, and goes on by itself. */
    WAITING,
    /** It stands until a person acts. */
    HALTED;

    /** What the same trouble does if only one table has it. */
    public Severity ofOneTable() {
      return switch (this) {
        case NOTICE, WAITING -> NOTICE;
        case TABLE, HALTED -> TABLE;
      };
    }
  }

  private final Severity severity;

  Code(Severity severity) {
    this.severity = severity;
  }

  public Severity severity() {
    return severity;
  }

  /** Of a problem that names no table. */
  Problem.Scope scope() {
    return switch (this) {
      case REPLICA_LACKS_TABLE,
          REPLICA_LACKS_VIEW,
          REPLICA_UNHEALTHY,
          CLICKHOUSE_UNREACHABLE,
          INSERT_DELAYED,
          HISTORY_BEHIND,
          CLICKHOUSE_MISCONFIGURED ->
          Problem.Scope.REPLICA;
      case BINLOG_RETENTION,
          SOURCE_UNREACHABLE,
          SOURCE_MISCONFIGURED,
          BINLOG_PURGED,
          SOURCE_LACKS_TRANSACTIONS,
          UNSUPPORTED_EVENT ->
          Problem.Scope.SOURCE;
      default -> Problem.Scope.CLUSTER;
    };
  }
}
