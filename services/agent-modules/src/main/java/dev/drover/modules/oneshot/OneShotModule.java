package dev.drover.modules.oneshot;

import com.fasterxml.jackson.databind.JsonNode;
import dev.drover.agent.Agent;
import dev.drover.agent.AgentContext;
import dev.drover.agent.AgentDescriptor;
import dev.drover.agent.AgentModule;
import dev.drover.agent.Feature;
import java.util.EnumSet;
import java.util.Set;
import java.util.stream.Stream;

/** A oneshot agent has the features that its settings provide. */
record OneShotModule(AgentDescriptor descriptor) implements AgentModule {
  @Override
  public Agent open(AgentContext context) {
    return new OneShotAgent(context);
  }

  @Override
  public Set<Feature> implemented() {
    JsonNode settings = descriptor.settings();
    Set<Feature> features = EnumSet.of(Feature.TURNS);
    if (settings.has("resume")) {
      features.add(Feature.RESUME);
    }
    if (settings.has("model")) {
      features.add(Feature.MODELS);
    }
    if (settings.findValue("outputTokens") != null) {
      features.add(Feature.USAGE);
    }
    return Set.copyOf(features);
  }

  @Override
  public void check(AgentDescriptor configured) {
    Recipe.of(configured);
  }

  @Override
  public AgentModule describedAs(AgentDescriptor changed) {
    return new OneShotModule(
        changed.withFeatures(
            Stream.concat(
                    changed.features().stream(), new OneShotModule(changed).implemented().stream())
                .toList()));
  }
}
