package dev.baton.node.clickhouse;

import com.clickhouse.client.api.ServerException;
import com.google.common.base.Throwables;
import dev.baton.coordinator.io.Replica;
import dev.baton.coordinator.problem.ProblemException;
import java.net.SocketTimeoutException;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A failed request to ClickHouse, and what the failure means. */
public final class Fault extends ProblemException {
  private static final long serialVersionUID = 1;

  /** By ClickHouse's error code. What is not listed is taken to pass, which can lose nothing. */
  public enum Kind {
    /** No answer, or an error of this server's own: read-only, no Keeper, network, disk full. */
    SERVER(3, 32, 33, 74, 75, 76, 209, 210, 225, 236, 242, 243, 244, 394, 425, 439, 499, 999, 1000),
    /**
     * Time-out, too many queries, memory, too many parts, a quorum not reached, or an earlier ALTER
     * not applied.
     */
    BUSY(159, 202, 241, 252, 285, 286, 319, 473, 517),
    /** A setting that the user's profile forbids, or a request that is too large for a proxy. */
    LIMITED(115, 452),
    /** Wrong password, or a missing grant. */
    DENIED(164, 192, 193, 194, 195, 291, 497, 516),
    /** No such table or database. */
    MISSING(60, 81),
    /**
     * These rows or this statement will never be taken: columns, types, values that a view can't
     * parse, constraints, throwIf.
     */
    REJECTED(
        6, 8, 10, 15, 16, 25, 26, 27, 36, 38, 41, 42, 43, 44, 46, 47, 48, 50, 53, 62, 63, 69, 70,
        72, 80, 117, 130, 131, 153, 174, 179, 190, 215, 321, 344, 346, 349, 352, 359, 376, 386, 392,
        395, 407, 441, 450, 467, 469, 524, 549, 563, 583, 630, 675, 676, 691),
    /** Any other. */
    UNLISTED;

    @SuppressWarnings("ImmutableEnumChecker") // Set.of is immutable.
    private final Set<Integer> codes;

    Kind(Integer... codes) {
      this.codes = Set.of(codes);
    }

    static Kind of(int code, int status) {
      if (code == 0) {
        return TOO_LARGE.contains(status) ? LIMITED : SERVER;
      }
      return Stream.of(values())
          .filter(kind -> kind.codes.contains(code))
          .findFirst()
          .orElse(UNLISTED);
    }
  }

  /** The client tells the status of an answer that is not ClickHouse's only in its message. */
  private static final Pattern PROXY_STATUS = Pattern.compile("Unexpected result status (\\d{3})");

  /** The HTTP statuses of a body, a URL or headers that a proxy finds too large. */
  private static final Set<Integer> TOO_LARGE = Set.of(413, 414, 431);

  private static final int LONGEST_MESSAGE = 400;

  private final transient FailedRequest request;

  private Fault(Replica replica, int code, int status, String text, @Nullable Throwable cause) {
    this(new FailedRequest(replica, code, status, tidy(text)), cause);
  }

  private Fault(FailedRequest request, @Nullable Throwable cause) {
    super(request.problem(cause), cause);
    this.request = request;
  }

  public static Fault of(Replica replica, Throwable failure) {
    Throwable root = failure;
    while (!(root instanceof ServerException) && root.getCause() != null) {
      root = root.getCause();
    }
    String text = root.getMessage() == null ? root.getClass().getSimpleName() : root.getMessage();
    if (root instanceof ServerException answer) {
      return new Fault(replica, answer.getCode(), answer.getTransportProtocolCode(), text, failure);
    }
    Matcher status = PROXY_STATUS.matcher(text);
    return new Fault(
        replica, 0, status.matches() ? Integer.parseInt(status.group(1)) : 0, text, failure);
  }

  /** An error that a server reported in the rows of an answer. */
  static Fault reported(Replica replica, int code, String text) {
    return new Fault(replica, code, 0, text, null);
  }

  /** The address, and the reason. */
  public String summary() {
    return request.replica() + ": " + reason();
  }

  public Kind kind() {
    return Kind.of(code(), request.status());
  }

  /** Whether the user has logged in, and may not do this. */
  public boolean lacksGrant() {
    return request.lacksGrant();
  }

  /** Whether the server itself sent the error. */
  public boolean answered() {
    return code() != 0;
  }

  /** ClickHouse's error code; 0 if it sent none. */
  public int code() {
    return request.code();
  }

  public boolean is(int errorCode) {
    return code() == errorCode;
  }

  /** Whether the request was taken, and then nothing came back in time. */
  boolean timedOut() {
    return request.status() == FailedRequest.GATEWAY_TIMEOUT
        || Throwables.getRootCause(this) instanceof SocketTimeoutException;
  }

  /** The server's own words, or the network's. */
  public String reason() {
    return request.reason();
  }

  /**
   * ClickHouse's dump of an expression would push out what follows it, such as the name of a view.
   */
  private static String tidy(String message) {
    String text =
        message
            .replaceAll("(?s): while executing 'FUNCTION .*?(?=: while |\\. \\([A-Z_]+\\)|$)", "")
            .replaceAll("\\s*\\((version|queryId)[^\\n]*", "")
            .replaceAll("\\s+", " ")
            .strip();
    return text.substring(0, Math.min(text.length(), LONGEST_MESSAGE)).replaceAll("\\.$", "");
  }
}
