package dev.drover.launcher;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.Architectures.layeredArchitecture;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClasses;
import dev.drover.agent.AgentDescriptor;
import dev.drover.agent.Driver;
import dev.drover.agent.Feature;
import dev.drover.agent.probe.Probe;
import dev.drover.agent.protocol.Narrator;
import dev.drover.launcher.rig.ProductCode;
import dev.drover.model.Ids;
import dev.drover.model.api.Project;
import dev.drover.model.event.Skills;
import dev.drover.model.internal.AgentFeature;
import java.time.Instant;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
  private static final JavaClasses CODE = ProductCode.CLASSES;

  @Test
  void dependenciesPointInwardAndOnlyTheLauncherKnowsServicesAndAgents() {
    layeredArchitecture()
        .consideringOnlyDependenciesInLayers()
        .layer("model")
        .definedBy("dev.drover.model..")
        .layer("agent-api")
        .definedBy("dev.drover.agent..")
        .layer("modules")
        .definedBy("dev.drover.modules..")
        .layer("platform")
        .definedBy("dev.drover.platform..")
        .layer("gateway")
        .definedBy("dev.drover.gateway..")
        .layer("worker")
        .definedBy("dev.drover.worker..")
        .layer("discovery")
        .definedBy("dev.drover.discovery..")
        .layer("client")
        .definedBy("dev.drover.client..")
        .layer("launcher")
        .definedBy("dev.drover.launcher..")
        .whereLayer("launcher")
        .mayNotBeAccessedByAnyLayer()
        .whereLayer("gateway")
        .mayOnlyBeAccessedByLayers("launcher")
        .whereLayer("worker")
        .mayOnlyBeAccessedByLayers("launcher")
        .whereLayer("discovery")
        .mayOnlyBeAccessedByLayers("launcher")
        .whereLayer("modules")
        .mayOnlyBeAccessedByLayers("launcher")
        .whereLayer("client")
        .mayOnlyBeAccessedByLayers("launcher")
        .whereLayer("platform")
        .mayOnlyBeAccessedByLayers("gateway", "worker", "discovery", "launcher")
        .whereLayer("agent-api")
        .mayOnlyBeAccessedByLayers("modules", "worker", "launcher")
        .check(CODE);
  }

  /** The exceptions are in released signatures, so neither end can move. */
  @Test
  void packagesFormNoCycles() {
    slices()
        .matching("dev.drover.(**)")
        .should()
        .beFreeOfCycles()
        .ignoreDependency(AgentDescriptor.class, Probe.class)
        .ignoreDependency(Driver.Port.class, Narrator.class)
        .ignoreDependency(Skills.class, Project.Skill.class)
        .check(CODE);
  }

  @Test
  void theServicesKnowEveryFeatureThatAnAgentCanDeclare() {
    assertThat(Stream.of(AgentFeature.values()).map(AgentFeature::toString))
        .containsAll(Stream.of(Feature.values()).map(Feature::toString).toList());
  }

  @Test
  void whatOthersEmbedNeedsNoKafkaAndNoVertx() {
    noClasses()
        .that()
        .resideInAnyPackage(
            "dev.drover.model..",
            "dev.drover.agent..",
            "dev.drover.modules..",
            "dev.drover.client..")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage("org.apache.kafka..", "io.vertx..")
        .check(CODE);
  }

  @Test
  void theModelDoesNoInputOrOutput() {
    noClasses()
        .that()
        .resideInAPackage("dev.drover.model..")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage("java.nio.file..", "java.net..", "java.sql..")
        .check(CODE);
  }

  @Test
  void theFoldReadsNoClockAndNoSetting() {
    noClasses()
        .that()
        .resideInAPackage("dev.drover.model.session..")
        .should()
        .callMethod(Instant.class, "now")
        .orShould()
        .dependOnClassesThat()
        .belongToAnyOf(System.class, Ids.class)
        .check(CODE);
  }
}
