package dev.drover.worker.provision;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.drover.agent.Distribution;
import dev.drover.agent.process.Launch;
import dev.drover.agent.process.ProcessEngine;
import dev.drover.agent.sandbox.Enclosure;
import dev.drover.agent.sandbox.Sandbox;
import dev.drover.model.Ids;
import dev.drover.model.SessionId;
import dev.drover.model.api.Project;
import dev.drover.model.event.Settings;
import dev.drover.model.json.Json;
import dev.drover.platform.blobs.Blobs;
import dev.drover.platform.blobs.DirectoryStore;
import dev.drover.platform.settings.SessionOwner;
import dev.drover.platform.settings.Setting;
import dev.drover.platform.settings.StoredProject;
import dev.drover.worker.install.InstalledPackages;
import dev.drover.worker.redact.Secrets;
import dev.drover.worker.workspace.WorkspaceRequests;
import dev.drover.worker.workspace.Workspaces;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * A {@link BotWorker} with real homes, workspaces and checkpoints. As in {@code drover serve}, a
 * session has a sandbox only if it asks for one. That runs commands as they are.
 */
final class SessionWorker implements AutoCloseable {
  final BotWorker bot;
  final Provisioner provisioner;
  final SessionProvisioner sessions;
  final Workspaces workspaces;
  private final ProcessEngine engine = ProcessEngine.create(Ids.random());

  private static final class OpenSandboxes implements SandboxSource, Sandbox {
    @Override
    public Kind choose(String asked) {
      return asked == null ? Kind.HOST : Kind.BUBBLEWRAP;
    }

    @Override
    public Sandbox prepared(Kind kind) {
      return this;
    }

    @Override
    public void prepare(Set<Distribution.Manager> managers, Consumer<String> progress) {}

    @Override
    public Launch confine(Launch launch, Enclosure enclosure) {
      return launch;
    }
  }

  /**
   * Workers in one directory share a blob store. Each has the project {@code shop}, which keeps its
   * sandboxes.
   */
  SessionWorker(Path parent, String name) {
    Path directory = parent.resolve(name);
    bot =
        new BotWorker(
            directory,
            "sandbox: {kind: bubblewrap}",
            BotWorker.BOT.withEnvironment(
                Map.of("PATH", System.getenv("PATH"), "BOT_KEY", "the-clusters-key")));
    Project shop =
        Json.read("{\"id\":\"shop\",\"keepSandbox\":true}".getBytes(UTF_8), Project.class);
    bot.agents.adopt(
        bot.log.write(List.of(new StoredProject(Setting.FORMAT, shop, "1")), List.of()).join());
    DelegationTokens tokens = new DelegationTokens(null, () -> {});
    provisioner =
        new Provisioner(
            bot.settings,
            directory.resolve("homes"),
            bot.agents,
            new InstalledPackages(directory.resolve("packages"), null),
            new OpenSandboxes(),
            bot.log,
            tokens,
            null);
    workspaces =
        new Workspaces(
            name,
            bot.settings.workspaces(),
            directory,
            new Blobs(new DirectoryStore(parent.resolve("blobs"))),
            engine,
            () -> true);
    sessions =
        new SessionProvisioner(
            name, workspaces, bot.agents, provisioner, tokens, bot.settings.keys());
  }

  /** Runs a job on the session's workspace, as a turn does. */
  <T> T run(
      SessionId session,
      SessionOwner owner,
      Settings settings,
      Function<WorkspaceRequests, T> job) {
    return workspaces
        .submit(
            session,
            workspaces.newCommandRunner(
                () -> sessions.commandEnvironmentOf(session, owner, settings, Secrets.NONE)),
            job)
        .join();
  }

  /** For the bot, in a scratch workspace. */
  static Settings settings(String members) {
    ObjectNode settings = (ObjectNode) Json.tree(Settings.of("bot", false));
    settings.setAll(Json.parseObject(members.replace('\'', '"').getBytes(UTF_8)));
    return Json.convert(settings, Settings.class);
  }

  @Override
  public void close() {
    workspaces.close();
    engine.close();
  }
}
