package dev.drover.agent;

import dev.drover.model.Ids;
import dev.drover.model.event.Payload.InteractionResolved;
import dev.drover.model.session.Prompt;
import java.nio.file.Path;
import java.util.EnumSet;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** What must hold of a module before any session may use it. */
final class Contract {
  private static final Pattern OUTSIDE_HOME =
      Pattern.compile("^[/~\\\\]|^\\w:|(^|/)\\.\\.(/|$)|^$");

  private Contract() {}

  /** Throws an {@link IllegalArgumentException} with a clause that says what does not hold. */
  static void check(AgentModule module) {
    AgentDescriptor agent = module.descriptor();
    require(Ids.isAgentId(agent.id()), "its id must be lower-case letters, digits, '-' and '_'");
    for (Feature feature : agent.features()) {
      require(
          module.implemented().contains(feature),
          "it declares the feature '"
              + feature
              + "', which its code does not implement, or its settings do not turn on");
      require(agent.has(Feature.TURNS), "the feature '" + feature + "' needs 'turns'");
    }
    require(
        agent.has(Feature.TURNS) || (agent.timeout().isEmpty() && agent.stallTimeout().isEmpty()),
        "a line agent has no turn to time");
    require(
        agent.mcpServers().isEmpty() || agent.has(Feature.MCP),
        "it has MCP servers, but not the feature 'mcp'; add that to 'features', or remove them");
    require(!agent.scopes().isEmpty(), "it has no scope; give it 'host', 'project' or both");
    checkAuthentication(agent);
    checkProfile(agent);
    module.check(agent);
  }

  static Set<Feature> implementedBy(Class<? extends AgentModule> module) {
    try {
      Class<?> agent = module.getMethod("open", AgentContext.class).getReturnType();
      Set<Feature> features = EnumSet.allOf(Feature.class);
      if (agent.getMethod("answer", InteractionResolved.class).getDeclaringClass() == Agent.class) {
        features.remove(Feature.APPROVALS);
      }
      if (agent.getMethod("steer", Prompt.class).getDeclaringClass() == Agent.class) {
        features.remove(Feature.STEER);
      }
      return features;
    } catch (NoSuchMethodException e) {
      throw new IllegalStateException("Every module and agent has these methods", e);
    }
  }

  private static void checkAuthentication(AgentDescriptor agent) {
    Authentication auth = agent.authentication();
    String mode = "its authentication mode is '" + auth.mode() + "', ";
    switch (auth.mode()) {
      case NONE ->
          require(
              auth.keys().isEmpty()
                  && auth.login().isEmpty()
                  && agent.profile().credentials().isEmpty(),
              mode + "but it names a key, a login or a credential file");
      case API_KEY ->
          require(!auth.keys().isEmpty(), mode + "but it names no variable for the key");
      case DEVICE_CODE, PASTE_CODE ->
          require(!auth.login().isEmpty(), mode + "but it names no login command");
      case EXTERNAL -> {}
    }
  }

  private static void checkProfile(AgentDescriptor agent) {
    Profile profile = agent.profile();
    require(
        profile.equals(Profile.NONE) || !agent.command().isEmpty(),
        "it has a profile, but no process to read it");
    Stream.of(
            profile.state().stream(),
            profile.credentials().stream(),
            agent.modelAccess().files().keySet().stream(),
            Stream.ofNullable(profile.instructions()),
            Stream.ofNullable(profile.skills()))
        .flatMap(paths -> paths)
        .forEach(
            path ->
                require(
                    !OUTSIDE_HOME.matcher(path).find(),
                    "its profile's path '" + path + "' is not inside its home"));
    for (String credential : profile.credentials()) {
      require(
          profile.state().stream().noneMatch(Path.of(credential)::startsWith),
          "its profile's state holds the credential " + credential);
    }
  }

  private static void require(boolean holds, String otherwise) {
    if (!holds) {
      throw new IllegalArgumentException(otherwise);
    }
  }
}
