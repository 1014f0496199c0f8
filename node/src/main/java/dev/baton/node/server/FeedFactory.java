package dev.baton.node.server;

import com.google.common.base.Throwables;
import dev.baton.coordinator.commit.Feed;
import dev.baton.coordinator.commit.Step;
import dev.baton.coordinator.ledger.Ledger;
import dev.baton.coordinator.ledger.Mark;
import dev.baton.coordinator.problem.Code;
import dev.baton.coordinator.problem.Problem;
import dev.baton.coordinator.problem.ProblemException;
import dev.baton.node.catalog.Catalog;
import dev.baton.node.catalog.CommittedState;
import dev.baton.node.mysql.MySqlSource;
import dev.baton.node.pipeline.PipelineServices;
import dev.baton.node.pipeline.admin.AdminRequest;
import dev.baton.node.pipeline.stream.BinlogFeed;
import dev.baton.node.pipeline.stream.DryRun;
import dev.baton.node.snapshot.LeaderTerm;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutionException;
import org.jspecify.annotations.Nullable;

/** Opens the feed of batches that a leader commits, and keeps track of the one that is open. */
final class FeedFactory implements Feed.Factory {
  private record Open(BinlogFeed feed, LeaderTerm term) {}

  private final MySqlSource source;
  private final PipelineServices services;
  private volatile @Nullable Open latest;

  FeedFactory(MySqlSource source, PipelineServices services) {
    this.source = source;
    this.services = services;
  }

  @Override
  public Feed open(Ledger from, Runnable wake) {
    BinlogFeed feed = BinlogFeed.open(from, wake, source, services);
    latest = new Open(feed, new LeaderTerm(feed::committed, feed.reports(), feed.watermarks()));
    return feed;
  }

  Optional<Step.Batch> dryRun(Mark from) throws InterruptedException {
    return DryRun.firstBatch(from, source, services);
  }

  Optional<BinlogFeed> current() {
    return live().map(Open::feed);
  }

  Optional<LeaderTerm> term() {
    return live().map(Open::term);
  }

  Optional<CommittedState> committed() {
    return current().flatMap(BinlogFeed::committed);
  }

  /** Has the feed do some of the leader's own work. Empty if this node stops leading first. */
  <T> Optional<T> request(AdminRequest<T> work) throws InterruptedException {
    BinlogFeed feed = current().orElse(null);
    try {
      return feed == null ? Optional.empty() : Optional.of(feed.request(work).get());
    } catch (CancellationException noLongerLeading) {
      return Optional.empty();
    } catch (ExecutionException e) {
      throw e.getCause() instanceof ProblemException known
          ? known
          : new ProblemException(
              Problem.of(
                  Code.COPY_FAILING,
                  "targets can't be changed yet: " + Throwables.getRootCause(e).getMessage(),
                  "Baton keeps trying."),
              e);
    }
  }

  /** Whether the catalog is about to take up this node's settings. */
  boolean settingsAreDue(Catalog catalog) {
    return services.settingsAreDue(catalog);
  }

  private Optional<Open> live() {
    return Optional.ofNullable(latest).filter(open -> !open.feed().isClosed());
  }
}
