package dev.drover.launcher.batch;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.drover.launcher.commands.InputFile;
import dev.drover.launcher.program.UsageException;
import dev.drover.model.api.NewBatch;
import dev.drover.model.internal.ErrorCode;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Starts a batch. */
@Command(
    name = "batch",
    description = {
      "Run a task for each of many repositories or items, and print one report.",
      "Exits with 0 only if all succeeded. --max-tokens, --max-cost and --max-time are for all tasks together."
    })
public final class BatchCommand implements Callable<Integer> {
  @Option(
      names = "--repos",
      paramLabel = "FILE",
      description = "Repositories to clone: a URL or a path on each line. - is stdin.")
  private @Nullable String reposFile;

  @Option(names = "--repo", paramLabel = "URL", description = "A repository. Repeat it for more.")
  private List<String> repoFlags = new ArrayList<>();

  @Option(
      names = "--items",
      paramLabel = "FILE",
      description = "JSON Lines or a JSON list: each item's key, and its own fields. - is stdin.")
  private @Nullable String itemsFile;

  @Option(
      names = {"--agent", "--agents"},
      split = ",",
      paramLabel = "AGENT[:MODEL]",
      description = "An agent to use. With several, each agent does all of the work.")
  private List<String> agentFlags = new ArrayList<>();

  @Option(
      names = "--capability",
      paramLabel = "NAME",
      description =
          "Use any ready agent that has this capability, instead of --agents (default: code).")
  private @Nullable String capability;

  @Option(
      names = "--trial",
      paramLabel = "N",
      description = "Run only the first N, and hold the rest until 'drover batches resume'.")
  private @Nullable Integer trial;

  @Mixin private PlaceOptions place = new PlaceOptions();
  @Mixin private PublishOptions publish = new PublishOptions();
  @Mixin private LaunchOptions launch = new LaunchOptions();

  @Override
  public Integer call() throws IOException {
    checkFlags();
    publish.check();
    launch.read();
    List<Listed<String>> repos = repos();
    List<Listed<ObjectNode>> items =
        itemsFile == null ? List.of() : ItemList.in(InputFile.read(itemsFile));
    if (!launch.hasPrompt()) {
      checkOwnPrompts(items);
    }
    List<String> agents = agentFlags.stream().map(String::strip).toList();
    launch.clientFor(agents);
    NewBatch batch = launch.batch(agents, capability, workspace(repos, items)).withTrial(trial);
    batch = batch.withPublish(publish.publication(batch));
    batch = repos.isEmpty() ? batch : batch.withRepos(Listed.valuesOf(repos));
    batch = items.isEmpty() ? batch : batch.withItems(Listed.valuesOf(items));
    return launch.start(batch, new Places(repos, items, agents));
  }

  private void checkFlags() {
    if (reposFile == null && repoFlags.isEmpty() && itemsFile == null) {
      throw new UsageException(
          "Pass --repos FILE, --repo URL or --items FILE. For one piece of work, use 'drover dispatch' or 'drover race'.");
    }
    if (capability != null && !agentFlags.isEmpty()) {
      throw new UsageException("Pass only one of --capability and --agents.");
    }
    long fromStdin = Stream.of(reposFile, itemsFile).filter(InputFile.STDIN::equals).count();
    if (fromStdin + (launch.readsStdin() ? 1 : 0) > 1) {
      throw new UsageException("Only one of --repos, --items and the prompt can come from stdin.");
    }
  }

  private List<Listed<String>> repos() {
    RepositoryList reader = RepositoryList.here(launch.gateway());
    List<Listed<String>> repos = new ArrayList<>();
    if (reposFile != null) {
      repos.addAll(reader.in(InputFile.read(reposFile)));
    }
    repos.addAll(reader.ofFlags(repoFlags));
    return repos;
  }

  /** The gateway would take a payload without a prompt for the prompt itself. */
  private static void checkOwnPrompts(List<Listed<ObjectNode>> items) {
    if (items.isEmpty()) {
      throw new UsageException("Give a PROMPT, which says what to do in each repository.");
    }
    for (Listed<ObjectNode> item : items) {
      JsonNode payload = item.value().path("payload");
      if (Stream.of(
              item.value().path("prompt"), payload, payload.path("prompt"), payload.path("text"))
          .noneMatch(JsonNode::isTextual)) {
        throw ErrorCode.INVALID_REQUEST.exception(
            item.place()
                + ": The item has no prompt. Give a PROMPT for all items, or this one a 'prompt'.");
      }
    }
  }

  private @Nullable ObjectNode workspace(
      List<Listed<String>> repos, List<Listed<ObjectNode>> items) {
    if (!repos.isEmpty()) {
      return place.ofClones();
    }
    boolean eachHasItsOwn =
        items.stream().allMatch(item -> item.value().path("workspace").has("kind"));
    return eachHasItsOwn && !place.isGiven()
        ? null
        : place.ofOnePlace(launch.gateway(), launch.workspaceOfProject());
  }
}
