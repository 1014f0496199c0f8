package dev.baton.node.targets;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import dev.baton.coordinator.problem.Code;
import dev.baton.coordinator.problem.Problem;
import dev.baton.coordinator.problem.ProblemException;
import dev.baton.coordinator.table.TableId;
import dev.baton.node.codec.Filter;
import dev.baton.node.codec.Masking;
import dev.baton.node.config.Secret;
import dev.baton.node.schema.TableDefinition;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What the table rules make of the rows that one target is sent.
 *
 * @param where the row filter, or empty
 * @param collations of the text columns that the filter reads
 * @param saltDigest of the salt that the {@code hashed} columns have, if there are any
 * @param timeColumn the target's column for the commit time, or empty
 * @param tenant null unless the target is a merged one
 * @param sharding null unless the target is a local one
 */
@JsonInclude(JsonInclude.Include.NON_EMPTY)
public record Mapping(
    @JsonProperty("where") @JsonSetter(nulls = Nulls.AS_EMPTY) String where,
    @JsonProperty("collations") @JsonSetter(nulls = Nulls.AS_EMPTY) Map<String, String> collations,
    @JsonProperty("hashed") @JsonSetter(nulls = Nulls.AS_EMPTY) List<String> hashed,
    @JsonProperty("saltDigest") @JsonSetter(nulls = Nulls.AS_EMPTY) String saltDigest,
    @JsonProperty("timeColumn") @JsonSetter(nulls = Nulls.AS_EMPTY) String timeColumn,
    @JsonProperty("tenant") @Nullable Tenant tenant,
    @JsonProperty("sharding") @Nullable Sharding sharding) {
  /** That of a table without rules, which is not stored. */
  public static final Mapping PLAIN = new Mapping("", Map.of(), List.of(), "", "", null, null);

  public static final String TIME_TYPE = "DateTime64(6, 'UTC')";

  /** Has Jackson leave {@link #PLAIN} out. */
  static final class Plain {
    @Override
    public boolean equals(@Nullable Object other) {
      return PLAIN.equals(other);
    }

    @Override
    public int hashCode() {
      return PLAIN.hashCode();
    }
  }

  public Mapping with(@Nullable Tenant next) {
    return new Mapping(where, collations, hashed, saltDigest, timeColumn, next, sharding);
  }

  public Mapping on(@Nullable Sharding next) {
    return new Mapping(where, collations, hashed, saltDigest, timeColumn, tenant, next);
  }

  public Mapping withTimeColumn(String name) {
    return new Mapping(where, collations, hashed, saltDigest, name, tenant, sharding);
  }

  public Mapping withCollations(Map<String, String> next) {
    return new Mapping(where, Map.copyOf(next), hashed, saltDigest, timeColumn, tenant, sharding);
  }

  /** Whether both admit the same rows. */
  public boolean filtersLike(Mapping other) {
    return where.equals(other.where) && collations.equals(other.collations);
  }

  /** Whether it hashes one of these columns, which may be named in any letter case. */
  public boolean hashesAny(Collection<String> columns) {
    return columns.stream().anyMatch(name -> hashed.stream().anyMatch(name::equalsIgnoreCase));
  }

  public Optional<Filter> filter(TableDefinition table) {
    return where.isEmpty() ? Optional.empty() : Optional.of(new Filter(table, where));
  }

  /** What follows a condition on the source, so that only the admitted rows meet it. */
  public String andFilter(TableDefinition table) {
    return filter(table).map(filter -> " AND " + filter.sql()).orElse("");
  }

  /** Throws the table's problem unless the salt is the one that its rows have. */
  public Masking masking(TableId table, Secret salt) {
    if (!hashed.isEmpty() && !salt.digest().equals(saltDigest)) {
      throw new ProblemException(
          new Problem(
              Code.TABLE_UNSUPPORTED,
              table,
              "its columns were hashed with another hash.salt than the leader has",
              "Give all nodes the same salt. If that is the old one, then run \"baton resync %s\"."
                  .formatted(table)));
    }
    return new Masking(Set.copyOf(hashed), salt);
  }
}
