package dev.drover.launcher;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static picocli.CommandLine.Model.UsageMessageSpec.SECTION_KEY_COMMAND_LIST;
import static picocli.CommandLine.Model.UsageMessageSpec.SECTION_KEY_COMMAND_LIST_HEADING;

import dev.drover.launcher.access.AuditCommand;
import dev.drover.launcher.access.ProfileCommand;
import dev.drover.launcher.access.TokensCommand;
import dev.drover.launcher.access.UsersCommand;
import dev.drover.launcher.acp.AcpCommand;
import dev.drover.launcher.automation.AutomationsCommand;
import dev.drover.launcher.batch.BatchCommand;
import dev.drover.launcher.batch.BatchesCommand;
import dev.drover.launcher.batch.RaceCommand;
import dev.drover.launcher.commands.AnswerCommand;
import dev.drover.launcher.commands.AttachCommand;
import dev.drover.launcher.commands.DeleteCommand;
import dev.drover.launcher.commands.DiffCommand;
import dev.drover.launcher.commands.DispatchCommand;
import dev.drover.launcher.commands.DownloadCommand;
import dev.drover.launcher.commands.ExecCommand;
import dev.drover.launcher.commands.ExportCommand;
import dev.drover.launcher.commands.FilesCommand;
import dev.drover.launcher.commands.ForkCommand;
import dev.drover.launcher.commands.ForwardCommand;
import dev.drover.launcher.commands.HandoffCommand;
import dev.drover.launcher.commands.InterruptCommand;
import dev.drover.launcher.commands.LogsCommand;
import dev.drover.launcher.commands.PairCommand;
import dev.drover.launcher.commands.ParkCommand;
import dev.drover.launcher.commands.PublishCommand;
import dev.drover.launcher.commands.PullRequestsCommand;
import dev.drover.launcher.commands.PutCommand;
import dev.drover.launcher.commands.QueueCommand;
import dev.drover.launcher.commands.RebaseCommand;
import dev.drover.launcher.commands.RequestsCommand;
import dev.drover.launcher.commands.RestartCommand;
import dev.drover.launcher.commands.ResumeCommand;
import dev.drover.launcher.commands.RewindCommand;
import dev.drover.launcher.commands.RunCommand;
import dev.drover.launcher.commands.SearchCommand;
import dev.drover.launcher.commands.SendCommand;
import dev.drover.launcher.commands.SessionsCommand;
import dev.drover.launcher.commands.SetCommand;
import dev.drover.launcher.commands.ShareCommand;
import dev.drover.launcher.commands.ShellCommand;
import dev.drover.launcher.commands.StatusCommand;
import dev.drover.launcher.commands.StopCommand;
import dev.drover.launcher.commands.TaskCommand;
import dev.drover.launcher.commands.TraceCommand;
import dev.drover.launcher.commands.TurnsCommand;
import dev.drover.launcher.commands.UsageCommand;
import dev.drover.launcher.commands.WaitCommand;
import dev.drover.launcher.commands.WorkersCommand;
import dev.drover.launcher.imports.ImportCommand;
import dev.drover.launcher.login.ServerLoginCommand;
import dev.drover.launcher.login.ServerLogoutCommand;
import dev.drover.launcher.login.ServersCommand;
import dev.drover.launcher.mcp.ConnectCommand;
import dev.drover.launcher.mcp.McpCommand;
import dev.drover.launcher.policy.PoliciesCommand;
import dev.drover.launcher.program.DurationConverter;
import dev.drover.launcher.program.Preloading;
import dev.drover.launcher.pull.PullCommand;
import dev.drover.launcher.server.AclsCommand;
import dev.drover.launcher.server.BrokerCommand;
import dev.drover.launcher.server.DiscoveryCommand;
import dev.drover.launcher.server.DownCommand;
import dev.drover.launcher.server.GatewayCommand;
import dev.drover.launcher.server.KafkaConfigCommand;
import dev.drover.launcher.server.ServeCommand;
import dev.drover.launcher.server.ServerInfo;
import dev.drover.launcher.server.TopicsCommand;
import dev.drover.launcher.server.UpCommand;
import dev.drover.launcher.server.WorkerCommand;
import dev.drover.launcher.setup.AgentsCommand;
import dev.drover.launcher.setup.DoctorCommand;
import dev.drover.launcher.setup.GitCredentialsCommand;
import dev.drover.launcher.setup.KeysetCommand;
import dev.drover.launcher.setup.ProjectsCommand;
import dev.drover.launcher.setup.SecretsCommand;
import dev.drover.launcher.team.TeamsCommand;
import dev.drover.launcher.webhook.WebhooksCommand;
import dev.drover.model.api.SessionPage;
import java.io.BufferedOutputStream;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.PrintStream;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.AutoComplete;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.ScopeType;

/** The {@code drover} command. */
@Command(
    scope = ScopeType.INHERIT,
    subcommands = {
      RunCommand.class,
      AttachCommand.class,
      SendCommand.class,
      AnswerCommand.class,
      WaitCommand.class,
      InterruptCommand.class,
      QueueCommand.class,
      SetCommand.class,
      ParkCommand.class,
      ResumeCommand.class,
      HandoffCommand.class,
      RestartCommand.class,
      ForkCommand.class,
      ImportCommand.class,
      RewindCommand.class,
      ShareCommand.class,
      StopCommand.class,
      DeleteCommand.class,
      DiffCommand.class,
      FilesCommand.class,
      PutCommand.class,
      RebaseCommand.class,
      ExecCommand.class,
      ShellCommand.class,
      ForwardCommand.class,
      PublishCommand.class,
      PullCommand.class,
      PullRequestsCommand.class,
      RequestsCommand.class,
      DispatchCommand.class,
      TaskCommand.class,
      BatchCommand.class,
      RaceCommand.class,
      BatchesCommand.class,
      AutomationsCommand.class,
      SessionsCommand.class,
      LogsCommand.class,
      TurnsCommand.class,
      TraceCommand.class,
      SearchCommand.class,
      ExportCommand.class,
      DownloadCommand.class,
      UsageCommand.class,
      PoliciesCommand.class,
      TeamsCommand.class,
      WebhooksCommand.class,
      AgentsCommand.class,
      ProjectsCommand.class,
      SecretsCommand.class,
      GitCredentialsCommand.class,
      KeysetCommand.class,
      DoctorCommand.class,
      WorkersCommand.class,
      StatusCommand.class,
      PairCommand.class,
      TokensCommand.class,
      ServerLoginCommand.class,
      ServerLogoutCommand.class,
      ServersCommand.class,
      ProfileCommand.class,
      UsersCommand.class,
      AuditCommand.class,
      AcpCommand.class,
      McpCommand.class,
      ConnectCommand.class,
      UpCommand.class,
      DownCommand.class,
      ServeCommand.class,
      GatewayCommand.class,
      WorkerCommand.class,
      DiscoveryCommand.class,
      BrokerCommand.class,
      KafkaConfigCommand.class,
      TopicsCommand.class,
      AclsCommand.class
    })
public final class Main extends RootCommand {
  private static final Set<String> SERVERS =
      Set.of("serve", "gateway", "worker", "discovery", "broker");

  private Main() {}

  public static void main(String[] arguments) {
    System.setOut(utf8(FileDescriptor.out));
    System.setErr(utf8(FileDescriptor.err));
    exit(run(arguments.length == 0 ? new String[] {"--help"} : arguments));
  }

  static int run(String[] words) {
    // Picocli would search every jar for Groovy, and load converters that no option needs.
    System.setProperty("picocli.disable.closures", "true");
    System.setProperty("picocli.converters.excludes", "java\\.(sql|time)\\..*");
    if (!SERVERS.contains(words[0]) && !words[0].startsWith("-")) {
      Preloading.inBackground(
          () -> Preloading.readersOf(List.of(ServerInfo.class, SessionPage.class)));
    }
    return droverFor(words[0]).execute(words);
  }

  static void exit(int status) {
    // The JVM's exit would wait 300 ms for the JDK's HTTP client, which Java 17 cannot close.
    Thread.getAllStackTraces().keySet().stream()
        .filter(thread -> thread.getName().endsWith("-SelectorManager"))
        .forEach(Thread::interrupt);
    System.exit(status);
  }

  /** With only the named subcommand, if it is one. Reading all would take longer than most run. */
  private static CommandLine droverFor(String name) {
    return Stream.of(Main.class.getAnnotation(Command.class).subcommands())
        .filter(command -> command.getSimpleName().regionMatches(true, 0, name, 0, name.length()))
        .filter(command -> command.getAnnotation(Command.class).name().equals(name))
        .findFirst()
        .map(command -> configured(new CommandLine(new RootCommand()).addSubcommand(command)))
        .orElseGet(Main::drover);
  }

  static CommandLine drover() {
    CommandLine drover = configured(new CommandLine(new Main()));
    drover.getHelpSectionMap().put(SECTION_KEY_COMMAND_LIST_HEADING, new CommandGroups());
    drover.getHelpSectionMap().remove(SECTION_KEY_COMMAND_LIST);
    return drover;
  }

  private static CommandLine configured(CommandLine root) {
    Execution execution = new Execution(Main::drover);
    return root
        // A prompt such as "@README.md" or "${HOME}" is text.
        .setExpandAtFiles(false)
        .setCaseInsensitiveEnumValuesAllowed(true)
        .registerConverter(Duration.class, new DurationConverter())
        .setExecutionStrategy(execution)
        .setExecutionExceptionHandler(execution)
        .setParameterExceptionHandler(execution);
  }

  @Command(name = "help", description = "Show the help of a command.")
  int help(@Parameters(paramLabel = "COMMAND") @Nullable List<String> command) {
    List<String> words = requireNonNullElse(command, List.of());
    CommandLine drover = drover();
    // With --help, the parser would pass over a command that it does not know.
    boolean isKnown = words.isEmpty() || drover.getSubcommands().containsKey(words.get(0));
    return isKnown
        ? drover.execute(Stream.concat(words.stream(), Stream.of("--help")).toArray(String[]::new))
        : drover.execute(words.get(0));
  }

  @Command(
      name = "completion",
      description = "Print completion for bash and zsh: eval \"$(drover completion)\"")
  int completion() {
    System.out.print(AutoComplete.bash("drover", drover()));
    return 0;
  }

  private static PrintStream utf8(FileDescriptor stream) {
    return new PrintStream(new BufferedOutputStream(new FileOutputStream(stream)), true, UTF_8);
  }
}
