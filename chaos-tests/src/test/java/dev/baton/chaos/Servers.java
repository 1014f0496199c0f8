package dev.baton.chaos;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.baton.chaos.cluster.ClassArchive;
import dev.baton.chaos.cluster.Cluster;
import dev.baton.chaos.process.Failure;
import dev.baton.chaos.stack.Layout;
import dev.baton.chaos.stack.MySql;
import dev.baton.chaos.stack.NativeStack;
import dev.baton.chaos.stack.Progress;
import dev.baton.chaos.stack.SourceKind;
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
 * closed, which may fail the test, and the stack is healed. A test that asks for a {@link
 * NativeStack} gets one that replicates, or is skipped.
 */
public final class Servers implements ParameterResolver, AfterTestExecutionCallback {
  private static final Namespace NAMESPACE = Namespace.create(Servers.class);
  private static final AtomicInteger clusters = new AtomicInteger();

  /** It ends with the JVM. JUnit's stores are of no use: each class is a run of its own. */
  private static @Nullable Stack shared;

  private static @Nullable Class<?> user;
  private static boolean userAlone;
  private static Layout usual = Layout.URLS;

  @Override
  public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
    Class<?> type = parameter.getParameter().getType();
    return type == Stack.class || type == NativeStack.class || type == Cluster.class;
  }

  @Override
  public Object resolveParameter(ParameterContext parameter, ExtensionContext context) {
    Stack stack = stackFor(context);
    if (parameter.getParameter().getType() != Cluster.class) {
      return parameter.getParameter().getType() == Stack.class ? stack : replicating(stack);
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

  /** Skips a test that can't run here. With {@code BATON_STACK=replicas} it fails instead. */
  public static void require(boolean available, String otherwise) {
    if (!available && "replicas".equals(System.getenv("BATON_STACK"))) {
      throw new Failure(otherwise);
    }
    assumeTrue(available, otherwise);
  }

  /** Gives the stack this kind of source, until the next class. Skips the test on Docker. */
  public static NativeStack use(String source, Stack stack) {
    assumeTrue(stack instanceof NativeStack, "Only the native stack has other sources.");
    ((NativeStack) stack).use(SourceKind.parse(source));
    return (NativeStack) stack;
  }

  private static NativeStack replicating(Stack stack) {
    require(stack.replicates(), Stack.WITHOUT_REPLICAS);
    require(
        stack instanceof NativeStack, "Only replicas from a clickhouse program can be changed.");
    return (NativeStack) stack;
  }

  private static synchronized Stack stackFor(ExtensionContext context) {
    Class<?> tests = context.getRequiredTestClass();
    boolean alone =
        tests.isAnnotationPresent(OneServer.class)
            || context
                .getTestMethod()
                .filter(it -> it.isAnnotationPresent(OneServer.class))
                .isPresent();
    if (tests.equals(user) && alone == userAlone && shared != null) {
      return shared;
    }
    boolean fresh = !(shared instanceof NativeStack);
    if (fresh) {
      if (shared != null) {
        shared.close();
      }
      shared = Stack.start(Progress.STDERR);
      usual =
          shared.replicates()
              ? Layout.valueOf(System.getProperty("layout", "URLS"))
              : Layout.ONE_SERVER;
    }
    Layout wanted = alone ? Layout.ONE_SERVER : usual;
    if (shared instanceof NativeStack local && !(fresh && wanted == local.layout())) {
      local.renew(wanted);
    }
    user = tests;
    userAlone = alone;
    ClassArchive.prepare(shared);
    return shared;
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
      stack.prepareDatabase(name);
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
