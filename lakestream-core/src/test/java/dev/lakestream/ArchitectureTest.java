package dev.lakestream;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.time.Instant;
import java.util.UUID;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
  private static final JavaClasses CORE =
      new ClassFileImporter()
          .withImportOption(new ImportOption.DoNotIncludeTests())
          .importPackages("dev.lakestream");

  @Test
  void packagesDependOneWay() {
    slices().matching("dev.lakestream.internal.(*)..").should().beFreeOfCycles().check(CORE);
    slices().matching("dev.lakestream.internal.read.(*)").should().beFreeOfCycles().check(CORE);
  }

  @Test
  void theApiShowsNoInternalOrLibraryType() {
    noClasses()
        .that()
        .resideInAPackage("dev.lakestream.api")
        .should()
        .dependOnClassesThat()
        .resideOutsideOfPackages(
            "dev.lakestream.api", "java..", "org.jspecify..", "com.google.errorprone..", "")
        .check(CORE);
  }

  @Test
  void readersAndWritersKnowNothingOfCompactionOrTables() {
    noClasses()
        .that()
        .resideInAnyPackage(
            "..internal.read..", "..internal.write", "..internal.transaction", "..internal.log")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage(
            "..internal.compact",
            "..internal.journal",
            "..internal.iceberg",
            "org.apache.iceberg..")
        .check(CORE);
  }

  @Test
  void onlyTheWiringChoosesStoresTimeAndRandomness() {
    noClasses()
        .that()
        .resideOutsideOfPackages("..internal.warehouse", "..internal.store.*..")
        .should()
        .callMethod(System.class, "currentTimeMillis")
        .orShould()
        .callMethod(Instant.class, "now")
        .orShould()
        .callMethod(UUID.class, "randomUUID")
        .orShould()
        .callMethod(Thread.class, "sleep", long.class)
        .orShould()
        .dependOnClassesThat()
        .resideInAPackage("..internal.store.local")
        .check(CORE);
  }
}
