package dev.drover.launcher.batch;

import dev.drover.client.DroverClient;
import dev.drover.launcher.chat.TurnNames;
import dev.drover.launcher.program.UsageException;
import dev.drover.model.PromptId;
import dev.drover.model.SessionId;
import dev.drover.model.api.BatchOrigin;
import dev.drover.model.api.NewBatch;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Starts a race. */
@Command(
    name = "race",
    description = {
      "Give several agents the same work, and rank their results.",
      "Exits with 0 only if one succeeded. --max-tokens, --max-cost and --max-time are for all agents together."
    })
public final class RaceCommand implements Callable<Integer> {
  @Option(
      names = "--agents",
      required = true,
      split = ",",
      paramLabel = "AGENT[:MODEL]",
      description = "Two or more, such as claude,codex,gemini.")
  private List<String> agentFlags = new ArrayList<>();

  @Option(
      names = "--repo",
      paramLabel = "URL",
      description = "Give each agent a clone of this repository.")
  private @Nullable String repo;

  @Option(
      names = "--from",
      paramLabel = "SESSION",
      description =
          "Give each agent a fork of this session, with its conversation, files and settings.")
  private @Nullable String session;

  @Option(
      names = "--turn",
      paramLabel = "TURN",
      description =
          "The turn of that session to start from: a number from 1, or an id (default: the last that has a checkpoint).")
  private @Nullable String turn;

  @Mixin private PlaceOptions place = new PlaceOptions();
  @Mixin private LaunchOptions launch = new LaunchOptions();

  @Override
  public Integer call() throws IOException {
    List<String> agents = agentFlags.stream().map(String::strip).toList();
    checkFlags(agents);
    launch.read();
    if (!launch.hasPrompt()) {
      throw new UsageException("Give a PROMPT, which says what the agents are to do.");
    }
    List<Listed<String>> repos =
        RepositoryList.here(launch.gateway()).ofFlags(Stream.ofNullable(repo).toList());
    DroverClient client = launch.clientFor(agents);
    NewBatch race;
    if (session != null) {
      SessionId id = launch.gateway().session(session);
      PromptId start = turn == null ? null : TurnNames.find(client, id, turn, "--turn");
      race = launch.batch(agents, null, null).withFrom(new BatchOrigin(id, start));
    } else if (repos.isEmpty()) {
      race =
          launch.batch(
              agents, null, place.ofOnePlace(launch.gateway(), launch.workspaceOfProject()));
    } else {
      race = launch.batch(agents, null, place.ofClones()).withRepos(Listed.valuesOf(repos));
    }
    return launch.start(race, new Places(repos, List.of(), agents));
  }

  private void checkFlags(List<String> agents) {
    if (agents.size() < 2) {
      throw new UsageException("A race needs two agents or more, such as --agents claude,codex.");
    }
    if (turn != null && session == null) {
      throw new UsageException("--turn names a turn of a session. Pass --from SESSION too.");
    }
    if (session != null && (repo != null || place.isGiven())) {
      throw new UsageException(
          "With --from, the workspace is the session's. Leave out the flags that describe another.");
    }
  }
}
