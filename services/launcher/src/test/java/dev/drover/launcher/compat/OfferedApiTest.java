package dev.drover.launcher.compat;

import static com.tngtech.archunit.base.DescribedPredicate.describe;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;

import com.tngtech.archunit.core.domain.JavaAccess;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaMember;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import com.tngtech.archunit.lang.ArchCondition;
import com.tngtech.archunit.lang.ConditionEvents;
import com.tngtech.archunit.lang.SimpleConditionEvent;
import dev.drover.launcher.rig.ProductCode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Users are never led to a type that is not meant for them. */
class OfferedApiTest {
  private static final JavaClasses LIBRARIES = load(Promises.LIBRARIES);

  @Test
  void noReleasedSignatureNamesAnInternalType() {
    classes()
        .that(describe("are released", OfferedApiTest::isReleased))
        .should(notExpose("an internal type", OfferedApiTest::isInternal, member -> true))
        .check(LIBRARIES);
  }

  @Test
  void noOfferedSignatureNamesADeprecatedType() {
    classes()
        .that(describe("are offered", type -> isReleased(type) && !isDeprecated(type)))
        .should(
            notExpose(
                "a deprecated type",
                OfferedApiTest::isDeprecated,
                member -> !member.isAnnotatedWith(Deprecated.class)))
        .check(LIBRARIES);
  }

  @Test
  void theExamplesUseOnlyWhatIsOffered() throws IOException {
    noClasses()
        .should()
        .dependOnClassesThat(
            describe("are not offered", type -> isInternal(type) || isDeprecated(type)))
        .orShould()
        .accessTargetWhere(describe("it is deprecated", OfferedApiTest::reachesDeprecated))
        .check(examples());
  }

  /** Maven builds them before this module, but does not put them on its class path. */
  private static JavaClasses examples() throws IOException {
    try (Stream<Path> examples = Files.list(Path.of("../../examples"))) {
      return new ClassFileImporter()
          .importPaths(
              examples
                  .map(example -> example.resolve("target/classes"))
                  .filter(Files::isDirectory)
                  .toList());
    }
  }

  /** But for gRPC's first reflection protocol, which older clients still speak. */
  @Test
  void droverUsesNothingThatAnotherLibraryHasDeprecated() {
    noClasses()
        .that()
        .resideOutsideOfPackage("dev.drover.proto..")
        .should()
        .accessTargetWhere(
            describe(
                "another library has deprecated it",
                access ->
                    !resideInAnyPackage("dev.drover..", "io.grpc.reflection.v1alpha")
                            .test(access.getTargetOwner())
                        && reachesDeprecated(access)))
        .check(ProductCode.CLASSES);
  }

  /** Looks at a type's supertypes, and at the chosen ones of its public and protected members. */
  private static ArchCondition<JavaClass> notExpose(
      String what, Predicate<JavaClass> hidden, Predicate<JavaMember> chosen) {
    return new ArchCondition<>("not expose " + what) {
      @Override
      public void check(JavaClass type, ConditionEvents events) {
        Stream.concat(type.getSuperclass().stream(), type.getInterfaces().stream())
            .forEach(parent -> check(type.getName(), parent.getAllInvolvedRawTypes(), events));
        type.getMembers().stream()
            .filter(
                member ->
                    member.getModifiers().contains(JavaModifier.PUBLIC)
                        || member.getModifiers().contains(JavaModifier.PROTECTED))
            .filter(chosen)
            .forEach(
                member -> check(member.getFullName(), member.getAllInvolvedRawTypes(), events));
      }

      private void check(String where, Set<JavaClass> named, ConditionEvents events) {
        named.stream()
            .filter(hidden)
            .forEach(
                type ->
                    events.add(
                        SimpleConditionEvent.violated(type, where + " names " + type.getName())));
      }
    };
  }

  private static boolean isReleased(JavaClass type) {
    return Promises.isPublic(type.reflect()) && !isInternal(type);
  }

  private static boolean isInternal(JavaClass type) {
    return resideInAPackage("dev.drover..internal..").test(type);
  }

  private static boolean isDeprecated(JavaClass type) {
    return type.isAnnotatedWith(Deprecated.class)
        || type.getEnclosingClass().filter(OfferedApiTest::isDeprecated).isPresent();
  }

  private static boolean reachesDeprecated(JavaAccess<?> access) {
    return access.getTarget().isAnnotatedWith(Deprecated.class)
        || isDeprecated(access.getTargetOwner());
  }

  private static JavaClasses load(String... packages) {
    return new ClassFileImporter()
        .withImportOption(new ImportOption.DoNotIncludeTests())
        .importPackages(packages);
  }
}
