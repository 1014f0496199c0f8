package dev.baton.chaos.workload;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * What a view saw of the changes that a writer committed.
 *
 * @param seen streamed rows, which have an even version
 * @param duplicated times that a change was seen again
 * @param unexpected rows that nobody committed
 * @param sharedVersions distinct changes that got a version which another of their table has
 * @param copied rows with an odd version, which a view may see any number of times
 */
public record Tally(
    long committed,
    long seen,
    long lost,
    long duplicated,
    long unexpected,
    long sharedVersions,
    long copied,
    List<String> examples) {
  private static final int MAX_EXAMPLES = 5;

  /** A row of a view. */
  record Sighting(Change change, long version) {}

  static Tally of(List<Change> committed, List<Sighting> sightings) {
    List<Sighting> streamed = sightings.stream().filter(row -> row.version() % 2 == 0).toList();
    Multiset<Change> seen = HashMultiset.create(streamed.stream().map(Sighting::change).toList());
    Set<Change> expected = new HashSet<>(committed);
    List<Change> lost = committed.stream().filter(change -> !seen.contains(change)).toList();
    List<Change> unexpected = seen.stream().filter(change -> !expected.contains(change)).toList();
    long versions =
        streamed.stream().map(row -> row.change().table() + row.version()).distinct().count();

    List<String> examples = new ArrayList<>();
    lost.stream().limit(MAX_EXAMPLES).forEach(change -> examples.add("lost " + change));
    unexpected.stream().limit(MAX_EXAMPLES).forEach(change -> examples.add("unexpected " + change));
    seen.entrySet().stream()
        .filter(entry -> entry.getCount() > 1)
        .limit(MAX_EXAMPLES)
        .forEach(entry -> examples.add("duplicated " + entry));
    return new Tally(
        committed.size(),
        streamed.size(),
        lost.size(),
        seen.size() - (long) seen.elementSet().size(),
        unexpected.size(),
        streamed.stream().distinct().count() - versions,
        sightings.size() - (long) streamed.size(),
        examples);
  }

  public boolean isExactlyOnce() {
    return lost == 0 && duplicated == 0 && unexpected == 0 && sharedVersions == 0;
  }
}
