package dev.baton.chaos;

import dev.baton.chaos.cluster.ClassArchive;
import dev.baton.chaos.cluster.Cluster;
import dev.baton.chaos.process.Failure;
import dev.baton.chaos.stack.MySql;
import dev.baton.chaos.stack.NativeStack;
import dev.baton.chaos.stack.Progress;
import dev.baton.chaos.stack.Stack;
import java.util.Locale;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.extension.AfterTestExecutionCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ExtensionContext.Namespace;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolver;

/**
 * Gives tests their parameters: a {@link Stack} that is renewed for each class, and a stopped
 * {@link Cluster} of their own with an empty database of its name. Afterwards the cluster is
 * closed, which may fail the test, and the stack is healed.
 */
public final class Servers implements ParameterResolver, AfterTestExecutionCallback {
  private static final Namespace NAMESPACE = Namespace.create(Servers.class);
  private static final AtomicInteger clusters = new AtomicInteger();

  /** It ends with the JVM. JUnit's stores are of no use: each class is a run of its own. */
  private static @Nullable Stack shared;

  private static @Nullable Class<?> user;

  @Override
  public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
    Class<?> type = parameter.getParameter().getType();
    return type == Stack.class || type == Cluster.class;
  }

  @Override
  public Object resolveParameter(ParameterContext parameter, ExtensionContext context) {
    Stack stack = stackFor(context.getRequiredTestClass());
    if (parameter.getParameter().getType() == Stack.class) {
      return stack;
    }
    return context
        .getStore(NAMESPACE)
        .getOrComputeIfAbsent(Lease.class, key -> Lease.of(stack, name(context)), Lease.class)
        .cluster();
  }

  @Override
  public void afterTestExecution(ExtensionContext context) {
    Lease lease = context.getStore(NAMESPACE).get(Lease.class, Lease.class);
    if (lease != null) {
      context
          .getExecutionException()
          .filter(failure -> failure.getSuppressed().length == 0)
          .ifPresent(failure -> failure.addSuppressed(new Failure(lease.cluster().report())));
    }
  }

  private static synchronized Stack stackFor(Class<?> tests) {
    if (shared != null && !tests.equals(user) && !renew(shared)) {
      shared.close();
      shared = null;
    }
    user = tests;
    if (shared == null) {
      shared = Stack.start(Progress.STDERR);
      ClassArchive.prepare(shared);
    }
    return shared;
  }

  private static boolean renew(Stack stack) {
    if (!(stack instanceof NativeStack local)) {
      return false;
    }
    try {
      local.renew();
      return true;
    } catch (Failure e) {
      Progress.STDERR.report("Replacing the servers that " + user + " left: " + e.getMessage());
      return false;
    }
  }

  private static String name(ExtensionContext context) {
    String words =
        context
            .getRequiredTestMethod()
            .getName()
            .replaceAll("[A-Z]", "_$0")
            .toLowerCase(Locale.ROOT);
    return "t"
        + clusters.incrementAndGet()
        + "_"
        + words.substring(0, Math.min(40, words.length()));
  }

  private record Lease(Cluster cluster) implements AutoCloseable {
    static Lease of(Stack stack, String name) {
      stack.mysql().execute("CREATE DATABASE " + MySql.quote(name));
      return new Lease(new Cluster(stack, name));
    }

    @Override
    public void close() {
      try {
        cluster.close();
      } finally {
        cluster.stack().heal();
        cluster.stack().dropDatabase(cluster.name());
      }
    }
  }
}
