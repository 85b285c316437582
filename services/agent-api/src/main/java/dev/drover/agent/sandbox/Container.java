package dev.drover.agent.sandbox;

import dev.drover.agent.Distribution;
import dev.drover.agent.process.Launch;
import dev.drover.agent.process.Restraint;
import dev.drover.model.Ids;
import dev.drover.model.internal.ErrorCode;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A container for each process, from an image that is made on demand. */
final class Container implements Sandbox, NetworkSharing {
  private static final Duration BUILD_TIME = Duration.ofMinutes(20);

  /** The engine keeps no log, as output may hold secrets. SELinux would refuse every mount. */
  private static final List<String> RUN =
      List.of(
          "run",
          "--rm",
          "--interactive",
          "--init",
          "--pull=never",
          "--log-driver=none",
          "--cap-drop=ALL",
          "--security-opt=no-new-privileges",
          "--security-opt=label=disable");

  private static final String IMAGE_PATH = "/usr/local/bin:/usr/bin:/bin";
  private static final Set<String> IMAGE_PROGRAMS =
      Set.of("bash", "git", "node", "npm", "npx", "python3", "sh");

  private static final Path IMAGE_BUNDLE = Path.of("/etc/ssl/certs/ca-certificates.crt");

  /** Unless these are given, each engine fills them with its own proxy, password and all. */
  private static final List<String> ENGINE_PROXIES =
      Stream.of("ALL_PROXY", "FTP_PROXY", "HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY")
          .flatMap(name -> Stream.of(name, name.toLowerCase(Locale.ROOT)))
          .toList();

  private record Ready(ContainerEngine engine, String image, Set<Distribution.Manager> managers) {}

  private final SandboxOptions options;
  private final Tools tools;
  private final String label;
  private volatile @Nullable Ready ready;

  Container(SandboxOptions options, Tools tools, String owner) {
    this.options = options;
    this.tools = tools;
    this.label = "dev.drover.owner=" + owner;
  }

  /** Locked, so that sessions which start together wait for one build. */
  @Override
  public synchronized void prepare(Set<Distribution.Manager> managers, Consumer<String> progress) {
    Ready before = ready;
    ContainerEngine engine = before != null ? before.engine() : takeOver();
    // One image serves every launch, so it keeps what earlier callers asked for.
    Set<Distribution.Manager> all = EnumSet.noneOf(Distribution.Manager.class);
    all.addAll(managers);
    all.addAll(before != null ? before.managers() : Set.of());

    Recipe recipe = Recipe.of(options, all, engine.uid());
    if (!tools.run(engine.program(), "image", "inspect", recipe.image()).exit().succeeded()) {
      progress.accept("Building the sandbox image " + recipe.image());
      build(engine, recipe);
    }
    Ready now = new Ready(engine, recipe.image(), all);
    if (options.proxied()
        && options.network()
        && (before == null || !before.image().equals(now.image()))) {
      RelayTrial.run(
          tools,
          (launch, enclosure) -> confine(now, launch, enclosure, newName()),
          Relay.PROGRAM,
          "The engine must run on the worker's own Linux and see its /tmp, as a socket cannot be mounted into a virtual machine. Or set sandbox.kind to bubblewrap.");
    }
    ready = now;
  }

  @Override
  public Launch confine(Launch launch, Enclosure enclosure) {
    return confine(prepared(), launch, enclosure, newName());
  }

  /** Also with the engine's network, {@code localhost} is the container. */
  @Override
  public boolean hasOwnNetwork() {
    return true;
  }

  /** The network's name is that of the holder's container. */
  @Override
  public NetworkHolder hold(@Nullable ProxyRoute route, Restraint limits) {
    Enclosure enclosure = Network.bare(route);
    String name = newName();
    return NetworkHolder.start(
        tools.engine(),
        confine(prepared(), NetworkHolder.shell(limits), enclosure, name),
        Relay.of(options, enclosure),
        Relay.PROGRAM,
        pid -> Optional.of(name));
  }

  @Override
  public Launch socatIn(String network, List<String> arguments) {
    String engine = prepared().engine().program();
    return Launch.of(List.of(engine, "exec", "--interactive", network, Relay.PROGRAM))
        .withArguments(arguments)
        .in(Path.of("/"))
        .withEnvironment(tools.environment());
  }

  private Ready prepared() {
    Ready prepared = ready;
    if (prepared == null) {
      throw new IllegalStateException("The sandbox is not prepared");
    }
    return prepared;
  }

  private static String newName() {
    return "drover-" + Ids.random();
  }

  private Launch confine(Ready prepared, Launch launch, Enclosure enclosure, String name) {
    ContainerEngine engine = prepared.engine();
    View view = View.of(enclosure, options.mounts());
    String program = programInside(launch, view);
    Network network = Network.of(options, enclosure);
    network.closeOtherWays(view);
    Map<String, String> inside = new HashMap<>(network.variables(launch.environment()));
    inside.merge("PATH", IMAGE_PATH, (own, image) -> own + ":" + image);
    Variables variables = Variables.of(inside, view);
    Optional<String> joined = launch.network();

    List<String> command = new ArrayList<>(List.of(engine.program()));
    command.addAll(RUN);
    Collections.addAll(command, "--name=" + name, "--label=" + label);
    command.addAll(engine.user());
    command.addAll(launch.restraint().containerOptions());
    if (joined.isPresent()) {
      command.add("--network=container:" + joined.get());
    } else if (!network.isOpen()) {
      command.add("--network=none");
    }
    command.addAll(mounts(engine, view));
    StringBuilder script = new StringBuilder();
    if (options.proxied()) {
      ENGINE_PROXIES.forEach(variable -> command.add("--env=" + variable + "="));
      script.append("unset ").append(String.join(" ", ENGINE_PROXIES)).append('\n');
    }
    network
        .relay()
        .ifPresent(
            relay -> {
              relay
                  .mounts(List.of(IMAGE_BUNDLE))
                  .forEach(
                      (target, real) -> command.add(engine.mount(real, target, View.Access.READ)));
              script.append(joined.isPresent() ? "" : relay.start(Relay.PROGRAM));
            });
    variables.packed().keySet().forEach(variable -> command.add("--env=" + variable));
    Collections.addAll(command, "--workdir=" + launch.directory(), prepared.image());
    Collections.addAll(command, "/bin/sh", "-c", script + variables.unpackAndRun(), "sh", program);
    launch.command().stream().skip(1).forEach(command::add);

    Map<String, String> outside = new HashMap<>(tools.environment());
    outside.putAll(variables.packed());
    return launch
        .withCommand(command)
        .withEnvironment(outside)
        // The client passes TERM on, but cannot pass on KILL.
        .withCleanUp(tools.launch(engine.removal(List.of(name))));
  }

  /** Finds the engine, and removes the containers that a crash left in it. */
  private ContainerEngine takeOver() {
    ContainerEngine engine = ContainerEngine.find(options.engine(), tools);
    String left =
        tools.run(engine.program(), "ps", "--all", "--quiet", "--filter=label=" + label).output();
    if (!left.isEmpty()) {
      tools.run(tools.launch(engine.removal(left.lines().toList())));
    }
    return engine;
  }

  private void build(ContainerEngine engine, Recipe recipe) {
    Launch build = tools.launch(List.of(engine.program(), "build", "--tag", recipe.image(), "-"));
    Tools.Result result = tools.run(build.withPrompt(recipe.dockerfile()).withTimeout(BUILD_TIME));
    if (!result.exit().succeeded()) {
      throw ErrorCode.SANDBOX_UNAVAILABLE.exception(
          "The sandbox image could not be built (%s). Check the network, sandbox.packages, and that sandbox.baseImage has apt."
              .formatted(result.complaint()));
    }
  }

  /** The host's system programs need the host's libraries, so the image's own stand in for them. */
  private static String programInside(Launch launch, View view) {
    String given = launch.command().get(0);
    if (IMAGE_PROGRAMS.contains(given)) {
      return given;
    }
    Path found = Path.of(launch.resolve().get(0));
    Path real = Route.of(found).filter(view::isFixed).map(Route::real).orElse(found);
    if (Stream.of("/usr/bin", "/usr/sbin", "/bin", "/sbin").anyMatch(real::startsWith)) {
      return given;
    }
    Installation.show(real, view);
    return real.toString();
  }

  /** An engine cannot make links, so what lies behind one is mounted under both names. */
  private static Collection<String> mounts(ContainerEngine engine, View view) {
    Map<Path, String> byTarget = new TreeMap<>();
    view.mounts()
        .forEach(
            (real, access) -> {
              byTarget.put(real, engine.mount(view.sourceOf(real), real, access));
              for (Route route : view.routes()) {
                if (real.startsWith(route.real())) {
                  Path alias = route.named().resolve(route.real().relativize(real)).normalize();
                  byTarget.putIfAbsent(alias, engine.mount(view.sourceOf(real), alias, access));
                }
              }
            });
    return byTarget.values();
  }
}
