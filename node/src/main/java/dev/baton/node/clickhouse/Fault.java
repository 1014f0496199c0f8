package dev.baton.node.clickhouse;

import com.clickhouse.client.api.ServerException;
import dev.baton.coordinator.io.Outcome;
import dev.baton.coordinator.io.Replica;
import dev.baton.coordinator.problem.Code;
import dev.baton.coordinator.problem.Problem;
import dev.baton.node.tls.Refusals;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A failed request to ClickHouse, and what the failure means. */
public final class Fault extends RuntimeException {
  private static final long serialVersionUID = 1;

  /** By ClickHouse's error code. What is not listed is taken to pass, which can lose nothing. */
  public enum Kind {
    /** No answer, or an error of this server's own: read-only, no Keeper, disk full. */
    SERVER,
    /** Time-out, too many queries, memory, too many parts, or a quorum not reached. */
    BUSY(159, 202, 241, 252, 285, 286, 319),
    /** Wrong password, or a missing grant. */
    DENIED(164, 192, 193, 194, 195, 291, 497, 516),
    /** No such table or database. */
    MISSING(60, 81),
    /** These rows or this statement will never be taken: columns, types, constraints, throwIf. */
    REJECTED(
        6, 8, 10, 15, 16, 27, 36, 38, 41, 42, 43, 44, 46, 47, 48, 50, 53, 62, 63, 69, 70, 72, 80,
        117, 131, 153, 174, 179, 215, 321, 344, 349, 352, 386, 395, 407, 450, 469, 524, 549, 583,
        630, 691);

    @SuppressWarnings("ImmutableEnumChecker") // Set.of is immutable.
    private final Set<Integer> codes;

    Kind(Integer... codes) {
      this.codes = Set.of(codes);
    }
  }

  /** Of the codes that deny, those that a user gets who has logged in. */
  private static final Set<Integer> LACKS_GRANT = Set.of(164, 291, 497);

  private static final int LONGEST_MESSAGE = 400;

  private final transient Replica replica;
  private final String reason;
  private final @Nullable Integer code;

  private Fault(Replica replica, @Nullable Integer code, String reason, Throwable cause) {
    super(replica + ": " + reason, cause);
    this.replica = replica;
    this.code = code;
    this.reason = reason;
  }

  public static Fault of(Replica replica, Throwable failure) {
    Throwable root = failure;
    while (!(root instanceof ServerException) && root.getCause() != null) {
      root = root.getCause();
    }
    Integer code = root instanceof ServerException server ? server.getCode() : null;
    String text = root.getMessage() == null ? root.getClass().getSimpleName() : root.getMessage();
    text = text.replaceAll("\\s*\\((version|queryId)[^\\n]*", "").replaceAll("\\s+", " ").strip();
    text = text.substring(0, Math.min(text.length(), LONGEST_MESSAGE)).replaceAll("\\.$", "");
    return new Fault(replica, code, text, failure);
  }

  public Kind kind() {
    return Stream.of(Kind.values())
        .filter(kind -> isOneOf(kind.codes))
        .findFirst()
        .orElse(Kind.SERVER);
  }

  /** Whether the server itself sent the error. */
  public boolean answered() {
    return code != null;
  }

  /** The server's own words, or the network's. */
  public String reason() {
    return reason;
  }

  public Problem problem() {
    return new Refusals("ClickHouse at " + replica, "clickhouse.ssl")
        .in(this)
        .orElseGet(this::byKind);
  }

  private Problem byKind() {
    return switch (kind()) {
      case DENIED ->
          Problem.of(
              Code.ACCESS_DENIED,
              "ClickHouse at %s refuses Baton's user: %s".formatted(replica, reason),
              isOneOf(LACKS_GRANT)
                  ? "Grant what is missing; \"baton check\" prints the statements."
                  : "Correct clickhouse.server.user and clickhouse.server.password, or the ledger's or history's own if it has them.");
      case BUSY ->
          Problem.of(
              Code.INSERT_DELAYED,
              "ClickHouse at %s can't take more now: %s".formatted(replica, reason),
              "Baton keeps trying. If it lasts, look at ClickHouse's merges, memory and replicas.");
      case SERVER, MISSING, REJECTED ->
          Problem.of(
              Code.CLICKHOUSE_UNREACHABLE,
              "ClickHouse at %s fails: %s".formatted(replica, reason),
              "Baton keeps trying, and goes on as soon as any replica works.");
    };
  }

  private boolean isOneOf(Set<Integer> codes) {
    return code != null && codes.contains(code);
  }

  /** For a request that is safe to repeat. */
  public <T> Outcome<T> unknown() {
    return new Outcome.Unknown<>(problem(), kind() != Kind.BUSY);
  }
}
