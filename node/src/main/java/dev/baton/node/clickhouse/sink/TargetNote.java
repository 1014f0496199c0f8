package dev.baton.node.clickhouse.sink;

import dev.baton.node.clickhouse.Sql;
import dev.baton.node.clickhouse.TabSeparated;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A fact that a target records about itself, in a constraint that is always true. So it follows
 * renames and rebuilds, and outlives the ledger.
 */
public enum TargetNote {
  OWNER(
      "baton_owner", "This table is written by the Baton cluster of this name, and by no other: "),
  HISTORY(
      "baton_history", "The rows up to this version were here before Baton, which destroys none: "),
  RULES("baton_rules", "Baton has shaped this table by the table rules that have these digests: "),
  ERASED("baton_erased", "Baton last erased the deleted rows of this table at this Unix time: "),
  KEPT("baton_kept", "A table rule keeps the rows of these merged tables up to these versions: "),
  HASHED(
      "baton_hashed",
      "These columns hold nothing but hashes, made with the salts of these digests:  "),
  SHARDS(
      "baton_shards",
      "The rows of this table lie on the shards by these weights and these columns: "),
  SOURCE(
      "baton_source",
      "Unless it has become a merged one, this table has the rows of this source: ");

  private final String name;

  /** As in a marker, it is longer than any column's name. */
  private final String sentence;

  TargetNote(String name, String sentence) {
    this.name = name;
    this.sentence = sentence;
  }

  /** As a table's definition has it. */
  public String constraint(Object value) {
    return "CONSTRAINT %s CHECK notEmpty(%s)".formatted(name, Sql.text(sentence + value));
  }

  /** The clauses of an ALTER that give it this value in a table with that CREATE statement. */
  public List<String> set(String statement, Object value) {
    String add = "ADD " + constraint(value);
    return in(statement).isEmpty() ? List.of(add) : List.of("DROP CONSTRAINT " + name, add);
  }

  /** Its value in a CREATE statement. */
  public Optional<String> in(String statement) {
    Matcher found = Pattern.compile(pattern()).matcher(statement);
    return found.find() ? Optional.of(TabSeparated.unescape(found.group(1))) : Optional.empty();
  }

  /** As both Java and ClickHouse read it. Its one group is the value, still escaped. */
  public String pattern() {
    return "CONSTRAINT %s CHECK notEmpty\\('%s((?:[^'\\\\]|\\\\.)*)'\\)".formatted(name, sentence);
  }

  /** A pattern for it with a value that has some text in it. */
  public String containing(String text) {
    return "CONSTRAINT %s CHECK notEmpty\\('%s[^']*%s".formatted(name, sentence, text);
  }
}
