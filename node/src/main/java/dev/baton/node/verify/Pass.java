package dev.baton.node.verify;

import dev.baton.coordinator.ledger.Version;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;

/**
 * One read of both sides, whose sums are equal if the tables are, whatever is written meanwhile.
 *
 * <p>MySQL is read in a snapshot that includes all changes up to a counter. The target is read once
 * it has all that the snapshot holds. So a row of the target at or below the counter must be in the
 * snapshot just so. The other keys have moved: the target names them, and they are looked up in the
 * snapshot and taken out of its sums.
 */
final class Pass implements TargetRows.Listener {
  private static final int LOOK_UP_AT_ONCE = 2000;

  /** A key that has moved, or else a row of the target with its hash. */
  private record Question(String key, OptionalLong hash) {}

  final Map<String, Balance> balances = new HashMap<>();

  /** Keys that seem to differ, without a sum that says so. */
  final Suspects suspects = new Suspects();

  /** The stream has just written these, so that leaving some out loses little. */
  final Suspects moved = new Suspects();

  private final KeyedTable table;
  private final Scope scope;
  private final List<Question> questions = new ArrayList<>();
  private final long now;
  private long rows;

  private Pass(KeyedTable table, Scope scope) {
    this.table = table;
    this.scope = scope;
    this.now = table.now();
  }

  static Pass run(KeyedTable table, Scope scope) throws SQLException, InterruptedException {
    Pass pass = new Pass(table, scope);
    pass.read();
    return pass;
  }

  /** How many rows it compared. */
  long rows() {
    return rows;
  }

  @Override
  public void sum(String name, long count, long hash, long keyBytes)
      throws SQLException, InterruptedException {
    if (table.leeway().any()) {
      ask(new Question(name, OptionalLong.of(hash)));
    } else {
      balance(name).addTarget(count, hash, keyBytes);
    }
  }

  @Override
  public void moved(String key, long version) throws SQLException, InterruptedException {
    (table.attempt().isForeign(version) ? suspects : moved).add(key);
    ask(new Question(key, OptionalLong.empty()));
  }

  /** The target goes first, so that few keys have moved however long MySQL takes. */
  private void read() throws SQLException, InterruptedException {
    Version counter = table.attempt().openSnapshot();
    table.target().reader.catchUp();
    table.target().scan(scope, table.leeway().any(), counter, now, this);
    answerQuestions();
    if (!table.leeway().missing()) {
      rows = table.source().addSums(scope, now, this::balance);
    }
    table.attempt().closeSnapshot();
    balances.values().removeIf(Balance::isEven);
  }

  private void ask(Question question) throws SQLException, InterruptedException {
    questions.add(question);
    if (questions.size() == LOOK_UP_AT_ONCE) {
      answerQuestions();
    }
  }

  private void answerQuestions() throws SQLException, InterruptedException {
    Map<String, SourceRows.Row> found =
        table
            .source()
            .lookUp(questions.stream().map(Question::key).distinct().toList(), now, false);
    table.attempt().yieldToDdl();
    table.attempt().tools.throttle().pay(questions.size());
    for (Question question : questions) {
      String key = question.key();
      SourceRows.Row row = found.get(key);
      boolean isRow = question.hash().isPresent();
      if (row != null && !row.expired() && question.hash().orElse(row.hash()) == row.hash()) {
        rows++;
        if (!table.leeway().missing()) {
          balance(scope.sum(key)).addTarget(1, row.hash(), key.length() / 2);
        }
      } else if (isRow && (!table.leeway().strays() || (row != null && table.leeway().missing()))) {
        // An archive's wrong row needs no word here, if its piece's sum will show it.
        suspects.add(key);
      }
    }
    questions.clear();
  }

  private Balance balance(String name) {
    return balances.computeIfAbsent(name, unused -> new Balance());
  }
}
