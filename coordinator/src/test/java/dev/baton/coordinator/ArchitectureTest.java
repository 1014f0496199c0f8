package dev.baton.coordinator;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.time.Clock;
import java.time.Instant;
import java.util.Random;
import java.util.UUID;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
  private static final String ELECTION = "dev.baton.coordinator.election..";
  private static final JavaClasses PRODUCTION =
      new ClassFileImporter()
          .withImportOption(new ImportOption.DoNotIncludeTests())
          .importPackages("dev.baton.coordinator");

  @Test
  void knowsNothingOfSqlDebeziumOrTheNode() {
    classes()
        .should()
        .onlyDependOnClassesThat()
        .resideInAnyPackage(
            "dev.baton.coordinator..",
            "java.io..",
            "java.lang..",
            "java.net",
            "java.nio.charset",
            "java.security",
            "java.time..",
            "java.util..",
            "javax.net.ssl",
            "org.apache.curator..",
            "org.apache.zookeeper..",
            "org.jspecify..",
            "org.slf4j..")
        .check(PRODUCTION);
  }

  @Test
  void packagesDependOneWay() {
    slices().matching("dev.baton.coordinator.(*)..").should().beFreeOfCycles().check(PRODUCTION);
  }

  @Test
  void onlyTheElectionUsesCurator() {
    noClasses()
        .that()
        .resideOutsideOfPackage(ELECTION)
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage("org.apache.curator..", "org.apache.zookeeper..")
        .check(PRODUCTION);
  }

  @Test
  void nothingReadsTheWallClock() {
    noClasses()
        .should()
        .callMethod(System.class, "currentTimeMillis")
        .orShould()
        .dependOnClassesThat()
        .belongToAnyOf(Instant.class, Clock.class)
        .check(PRODUCTION);
  }

  /** Or a seed could not decide a simulated run. */
  @Test
  void theProtocolGetsTimeThreadsAndChanceThroughItsPorts() {
    noClasses()
        .that()
        .resideOutsideOfPackage(ELECTION)
        .should()
        .callMethod(System.class, "nanoTime")
        .orShould()
        .dependOnClassesThat()
        .belongToAnyOf(Thread.class, Random.class, UUID.class)
        .check(PRODUCTION);
  }
}
