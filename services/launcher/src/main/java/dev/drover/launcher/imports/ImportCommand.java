package dev.drover.launcher.imports;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.drover.agent.internal.NativeCli;
import dev.drover.agent.internal.NativeConversation;
import dev.drover.client.DroverClient;
import dev.drover.launcher.chat.Terminals;
import dev.drover.launcher.commands.BudgetOptions;
import dev.drover.launcher.commands.CheckoutOptions;
import dev.drover.launcher.commands.GatewayOptions;
import dev.drover.launcher.commands.SettingOptions;
import dev.drover.launcher.commands.Table;
import dev.drover.launcher.commands.Uploads;
import dev.drover.launcher.commands.UserInput;
import dev.drover.launcher.program.UsageException;
import dev.drover.launcher.pull.UserMachine;
import dev.drover.model.CheckpointId;
import dev.drover.model.DroverException;
import dev.drover.model.SessionId;
import dev.drover.model.Text;
import dev.drover.model.api.ImportView;
import dev.drover.model.api.NewImport;
import dev.drover.model.api.NewSession;
import dev.drover.model.api.SessionState;
import dev.drover.model.event.Budget;
import dev.drover.model.event.Workspace;
import dev.drover.model.internal.ErrorCode;
import dev.drover.model.json.Json;
import dev.drover.modules.BuiltIns;
import dev.drover.platform.checkpoint.Checkpoints;
import dev.drover.platform.disk.Disk;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Lists this directory's native conversations, or imports one. */
@Command(
    name = "import",
    description = "Make a session of a conversation that you began in an agent's plain CLI here.")
public final class ImportCommand implements Callable<Integer> {
  private static final int PROMPT_CHARS = 70;

  /** What a worker says of an origin that it cannot clone. */
  private static final List<ErrorCode> OF_THE_ORIGIN =
      List.of(ErrorCode.GIT_FAILED, ErrorCode.REF_NOT_FOUND, ErrorCode.CREDENTIAL_NOT_ALLOWED);

  @Parameters(index = "0", paramLabel = "CLI", description = "claude or codex.")
  private String cliName = "";

  @Parameters(
      index = "1",
      arity = "0..1",
      paramLabel = "CONVERSATION",
      description =
          "The conversation's id, or the start of it. Without it, this directory's conversations are listed.")
  private @Nullable String wanted;

  @Option(names = "--last", description = "Import the latest conversation.")
  private boolean last;

  @Option(names = "--yes", description = "Do not ask before uploading.")
  private boolean yes;

  @Option(names = "--dry-run", description = "List all that would be uploaded, and stop.")
  private boolean dryRun;

  @Option(
      names = "--again",
      description =
          "Make another session, if the conversation has grown or its session has stopped.")
  private boolean again;

  @Option(
      names = "--no-origin",
      description = "Upload the whole history, for workers that cannot reach the origin.")
  private boolean noOrigin;

  @Option(
      names = "--agent",
      paramLabel = "ID",
      description = "An instance of that agent (default: the CLI's name).")
  private @Nullable String agent;

  @Option(names = "--json", description = "Print JSON.")
  private boolean json;

  @Mixin private CheckoutOptions checkout = new CheckoutOptions();
  @Mixin private SettingOptions settings = new SettingOptions();
  @Mixin private BudgetOptions budget = new BudgetOptions();
  @Mixin private GatewayOptions gateway = new GatewayOptions();

  private final List<NativeCli> clis = BuiltIns.nativeClis(System.getenv());

  /** A line of the list, as JSON has it. */
  private record Listed(String id, Instant updated, String firstPrompt) {}

  @Override
  public Integer call() throws IOException {
    NativeCli cli = cli();
    Path directory = Path.of("").toRealPath();
    List<NativeConversation> found = cli.conversationsIn(directory);
    if (wanted == null && !last) {
      if (yes || dryRun || again) {
        throw new UsageException("Name a conversation, or pass --last.");
      }
      list(found, cli, directory);
      return 0;
    }
    NativeConversation conversation = choose(found, cli, directory);
    settings.check();
    budget.over(Budget.NONE);
    Path temporary = Files.createTempDirectory("drover-import");
    // It holds a copy of the conversation, and the user may press Ctrl-C at the question.
    Runtime.getRuntime().addShutdownHook(new Thread(() -> Disk.delete(temporary)));
    return importOnce(new LocalConversation(cli, conversation, temporary), directory, temporary);
  }

  private int importOnce(LocalConversation conversation, Path directory, Path temporary) {
    if (!dryRun) {
      gateway.startFor(requireNonNullElse(agent, cliName));
      Optional<ImportView> earlier =
          gateway.client().imports().of(conversation.id()).stream().findFirst();
      if (earlier.isPresent()
          && !earlier.get().unfinished()
          && !makesAnother(earlier.get(), conversation)) {
        rememberForPulls(earlier.get(), pendingOf(conversation));
        return report(earlier.get(), conversation);
      }
    }
    List<Path> privateDirectories =
        Stream.concat(
                clis.stream().map(NativeCli::stateDirectory), Stream.of(gateway.server().data()))
            .toList();
    LocalWork work =
        LocalWork.in(
            directory,
            UserMachine.current(gateway).environmentForGit(),
            !noOrigin,
            new PrivateFiles(clis, privateDirectories),
            temporary);
    Workspace workspace = workspaceOf(work);
    UploadListing listing = new UploadListing(conversation, work, workspace, dryRun);
    listing.lines().forEach(dryRun ? System.out::println : System.err::println);
    if (dryRun) {
      return 0;
    }
    if (!yes && !Terminals.isInteractive()) {
      throw new UsageException(
          "Nothing was uploaded, as there is no terminal to ask at. Pass --yes.");
    }
    if (!yes && !UserInput.confirms("Upload this to " + gateway.printableAddress() + "?")) {
      System.err.println("Nothing was uploaded.");
      return 1;
    }
    return report(upload(conversation, work, workspace, temporary), conversation);
  }

  private ImportView upload(
      LocalConversation conversation, LocalWork work, Workspace workspace, Path temporary) {
    DroverClient client = gateway.client();
    NewSession session = settings.session(requireNonNullElse(agent, cliName), client);
    Path archive = new ArchiveWriter(conversation, work, temporary).write();
    NewImport asked =
        new NewImport(
            session
                .withWorkspace(workspace)
                .withOptions(
                    session.options().toBuilder().budget(budget.over(Budget.NONE)).build()),
            conversation.id(),
            client.upload(Uploads.ofFile(archive), "application/zip"),
            again);
    PendingImports pending = pendingOf(conversation);
    CheckpointId uploaded = Checkpoints.firstOfImport(asked.archive().blob());
    forPulls(() -> pending.keep(uploaded, archive));
    try {
      ImportView imported = create(asked);
      rememberForPulls(imported, pending);
      forPulls(() -> pending.drop(uploaded));
      return imported;
    } catch (DroverException e) {
      if (isRefusal(e)) {
        forPulls(() -> pending.drop(uploaded));
      }
      throw e;
    }
  }

  /** After any other failure the session may exist. A 429 can answer a retry of the request. */
  private static boolean isRefusal(DroverException failure) {
    int status = ErrorCode.httpStatusOf(failure.code());
    return status < 500 && status != 429;
  }

  private PendingImports pendingOf(LocalConversation conversation) {
    return new PendingImports(UserMachine.current(gateway), conversation.id());
  }

  private static void rememberForPulls(ImportView imported, PendingImports pending) {
    CheckpointId first = requireNonNull(imported.session().importedFrom()).checkpoint();
    forPulls(() -> pending.settle(imported.session().id(), first, imported.created()));
  }

  /** A failure of this step must neither stop the import nor hide the session's id. */
  private static void forPulls(Runnable step) {
    try {
      step.run();
    } catch (DroverException e) {
      System.err.println(
          Text.printable(
              "A pull will take the uploaded files for changes of your own, as they could not be noted here. "
                  + e.getMessage()));
    }
  }

  private ImportView create(NewImport asked) {
    try {
      return gateway.client().imports().create(asked);
    } catch (DroverException e) {
      throw OF_THE_ORIGIN.stream().noneMatch(code -> code.matches(e))
          ? e
          : new DroverException(
              e.code(),
              e.getMessage()
                  + " If origin has changed, run 'git fetch --prune'. If the workers cannot reach it, pass --no-origin.",
              e);
    }
  }

  private Workspace workspaceOf(LocalWork work) {
    Origin origin = work.history() == null ? null : work.history().origin();
    if (origin == null && checkout.needsARepository()) {
      throw new UsageException(
          "This import uses no origin, so it takes none of --ref, --credential, --submodules and --lfs.");
    }
    return checkout.in(
        origin == null
            ? Workspace.SCRATCH
            : Workspace.cloneOf(origin.url()).withRef(origin.target()));
  }

  private boolean makesAnother(ImportView earlier, LocalConversation conversation) {
    return again && (hasStopped(earlier) || lacksTurns(earlier, conversation));
  }

  private int report(ImportView imported, LocalConversation conversation) {
    SessionId id = imported.session().id();
    System.out.println(json ? Json.text(imported) : id);
    if (imported.created()) {
      System.err.println("Imported. Go on with: drover attach " + id);
    } else if (lacksTurns(imported, conversation)) {
      System.err.println(
          "You have imported this conversation before, and that session lacks what was said here since. For a second session that has it, pass --again.");
    } else if (hasStopped(imported)) {
      System.err.println(
          "You have imported this conversation before, and that session has stopped. For a second one, pass --again.");
    } else {
      System.err.println(
          "You have imported this conversation before, so its session is as it was. Go on with: drover attach "
              + id);
    }
    return 0;
  }

  private static boolean hasStopped(ImportView imported) {
    return imported.session().state() == SessionState.STOPPED;
  }

  private static boolean lacksTurns(ImportView imported, LocalConversation conversation) {
    return requireNonNull(imported.session().importedFrom()).until().isBefore(conversation.until());
  }

  private NativeCli cli() {
    return clis.stream()
        .filter(cli -> cli.agent().id().equals(cliName))
        .findFirst()
        .orElseThrow(
            () ->
                new UsageException(
                    "Drover cannot import from '%s'. Name one of: %s."
                        .formatted(
                            Text.oneLine(cliName, 64),
                            clis.stream()
                                .map(cli -> cli.agent().id())
                                .collect(Collectors.joining(", ")))));
  }

  private NativeConversation choose(List<NativeConversation> found, NativeCli cli, Path directory) {
    if (last && wanted != null) {
      throw new UsageException("Name a conversation or pass --last, not both.");
    }
    if (found.isEmpty()) {
      throw ErrorCode.INVALID_REQUEST.exception(noneIn(cli, directory));
    }
    String start = requireNonNullElse(wanted, found.get(0).id()).toLowerCase(Locale.ROOT);
    List<NativeConversation> matches =
        found.stream().filter(one -> !start.isEmpty() && one.id().startsWith(start)).toList();
    if (matches.size() != 1) {
      throw ErrorCode.INVALID_REQUEST.exception(
          "%s of this directory has an id that starts with '%s'. List them with: drover import %s"
              .formatted(
                  matches.isEmpty() ? "No conversation" : "More than one conversation",
                  Text.oneLine(start, 64),
                  cliName));
    }
    return matches.get(0);
  }

  private void list(List<NativeConversation> found, NativeCli cli, Path directory) {
    if (json) {
      System.out.println(
          Json.text(
              found.stream()
                  .map(one -> new Listed(one.id(), one.updated(), one.firstPrompt()))
                  .toList()));
    } else if (found.isEmpty()) {
      System.err.println(Text.printable(noneIn(cli, directory)));
    } else {
      Table table = new Table("CONVERSATION", "UPDATED", "FIRST PROMPT");
      DateTimeFormatter minutes =
          DateTimeFormatter.ofPattern("yyyy-MM-dd HH:mm").withZone(ZoneId.systemDefault());
      found.forEach(
          one ->
              table.add(
                  one.id(),
                  minutes.format(one.updated()),
                  Text.oneLine(one.firstPrompt(), PROMPT_CHARS)));
      table.print();
      System.err.printf("Import one with: drover import %s CONVERSATION%n", cliName);
    }
  }

  private static String noneIn(NativeCli cli, Path directory) {
    return "In %s, Drover can read no conversation of %s that began in %s. Run this in the directory where you began it."
        .formatted(cli.stateDirectory(), cli.agent().label(), directory);
  }
}
