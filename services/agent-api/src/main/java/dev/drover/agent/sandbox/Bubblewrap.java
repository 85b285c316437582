package dev.drover.agent.sandbox;

import dev.drover.agent.Distribution;
import dev.drover.agent.process.Launch;
import dev.drover.agent.process.Restraint;
import dev.drover.model.internal.ErrorCode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Linux namespaces around the host's own system files. */
final class Bubblewrap implements Sandbox, NetworkSharing {
  private static final List<String> ISOLATION =
      List.of(
          "--unshare-all",
          "--cap-drop",
          "ALL",
          "--die-with-parent",
          "--new-session",
          "--proc",
          "/proc",
          "--tmpfs",
          "/tmp",
          "--tmpfs",
          "/var/tmp");

  private static final List<String> DEVICES = List.of("--dev", "/dev");

  /**
   * For {@code --dev}, a user who is not root gets a second user namespace, which does not own the
   * network. Nobody could then join that network.
   */
  private static final List<String> HOLDERS_DEVICES =
      List.of("--dev-bind", "/dev/null", "/dev/null");

  private static final List<String> SYSTEM =
      List.of(
          "/usr",
          "/bin",
          "/sbin",
          "/lib",
          "/lib32",
          "/lib64",
          "/etc",
          "/opt",
          "/nix/store",
          "/var/lib/ca-certificates");

  /** From a namespace of its own, a process can rename a path that is covered in the sandbox's. */
  private static final List<String> NO_NESTING = List.of("--unshare-user", "--disable-userns");

  /** Often a link into /run. */
  private static final Path RESOLVER = Path.of("/etc/resolv.conf");

  /** Where Debian, Fedora and SUSE keep the certificates that they trust. */
  private static final List<String> SYSTEM_BUNDLES =
      List.of(
          "/etc/ssl/certs/ca-certificates.crt",
          "/etc/pki/tls/certs/ca-bundle.crt",
          "/etc/ssl/ca-bundle.pem");

  /** A worker that is root owns these, and so needs no capability to read them. */
  private static final List<String> SYSTEM_SECRETS =
      List.of(
          "/etc/shadow",
          "/etc/shadow-",
          "/etc/gshadow",
          "/etc/gshadow-",
          "/etc/ssh",
          "/etc/ssl/private",
          "/etc/pki/tls/private");

  /**
   * The sandbox ends with its first process. That is often a wrapper, which TERM ends at once, so
   * after TERM this script stays until the others have gone too, but for the relay.
   */
  private static final String OUTLAST =
      """
      trap 'ending=1' TERM; exec 3>&2 2>/dev/null
      (exec 2>&3 3>&-; %s)
      status=$?
      others() {
        for process in /proc/[0-9]*; do
          case $process in /proc/1|/proc/$$) continue;; esac
          read -r name <$process/comm || return 0
          case $name in socat*) ;; *) return 0;; esac
        done
        return 1
      }
      while [ "$ending" ] && others; do sleep 0.05; done
      exit $status""";

  private final SandboxOptions options;
  private final Tools tools;
  private volatile @Nullable String proven;
  private volatile boolean canForbidNesting;

  Bubblewrap(SandboxOptions options, Tools tools) {
    this.options = options;
    this.tools = tools;
  }

  @Override
  public void prepare(Set<Distribution.Manager> managers, Consumer<String> progress) {
    if (proven != null) {
      return;
    }
    String bwrap = find();
    Launch nothing = tools.launch(List.of("/bin/sh", "-c", ":"));
    Launch confined = confine(bwrap, nothing, Network.bare(null));
    Tools.Result trial = tools.run(confined);
    if (!trial.exit().succeeded()) {
      throw ErrorCode.SANDBOX_UNAVAILABLE.exception(
          "Bubblewrap cannot make a sandbox here (%s). It needs user namespaces: set the sysctls user.max_user_namespaces above 0 and kernel.unprivileged_userns_clone to 1, and on Ubuntu give bwrap an AppArmor profile. In a container, its seccomp and AppArmor profiles must allow them, and its /proc must not be masked."
              .formatted(trial.complaint()));
    }

    canForbidNesting =
        tools
            .run(
                confined.mapArguments(
                    rest -> Stream.concat(NO_NESTING.stream(), rest.stream()).toList()))
            .exit()
            .succeeded();
    if (options.proxied() && options.network()) {
      RelayTrial.run(
          tools,
          (launch, enclosure) -> confine(bwrap, launch, enclosure),
          findSocat(),
          "Install the system's own socat and bubblewrap: apt install socat bubblewrap (or dnf install).");
    }
    if (hasOwnNetwork()) {
      tryJoining(bwrap, nothing);
    }
    proven = bwrap;
  }

  private void tryJoining(String bwrap, Launch nothing) {
    NetworkHolder holder = hold(null, Restraint.NONE);
    try {
      Launch joining = nothing.joining(holder.network().orElse("0"));
      Tools.Result trial = tools.run(confine(bwrap, joining, Network.bare(null)));
      if (!trial.exit().succeeded()) {
        throw ErrorCode.SANDBOX_UNAVAILABLE.exception(
            "A session's commands cannot share a network here (%s). Install a bubblewrap that is not setuid, and let it make a user namespace inside another."
                .formatted(trial.complaint()));
      }
    } finally {
      holder.end();
    }
  }

  @Override
  public boolean hasOwnNetwork() {
    return !options.network() || options.proxied();
  }

  /** The network's name is the pid of the holder's first process. */
  @Override
  public NetworkHolder hold(@Nullable ProxyRoute route, Restraint limits) {
    Enclosure enclosure = Network.bare(route);
    Optional<Relay> relay = Relay.of(options, enclosure);
    return NetworkHolder.start(
        tools.engine(),
        confine(bwrap(), NetworkHolder.shell(limits), enclosure, true),
        relay,
        relay.isPresent() ? findSocat() : Relay.PROGRAM,
        pid ->
            ProcessHandle.of(pid)
                .flatMap(outer -> outer.children().findFirst())
                .map(first -> Long.toString(first.pid())));
  }

  @Override
  public Launch socatIn(String network, List<String> arguments) {
    return Launch.of(entering(network))
        .withArguments(List.of(findSocat()))
        .withArguments(arguments)
        .in(Path.of("/"))
        .withEnvironment(Map.of("LC_ALL", "C"));
  }

  /**
   * A command that becomes its arguments in the holder's network. Only the user namespace that owns
   * a network lets a user into it. A sandbox makes another below it, and so has no say over the
   * network.
   */
  private List<String> entering(String holder) {
    List<String> command = new ArrayList<>(List.of(findNsenter(), "--target", holder, "--net"));
    if (hasOtherUsers(holder)) {
      Collections.addAll(command, "--user", "--preserve-credentials");
    }
    return command;
  }

  /** Root needs no user namespace, and gets none where they are turned off. */
  private static boolean hasOtherUsers(String pid) {
    try {
      return !Files.isSameFile(Path.of("/proc", pid, "ns/user"), Path.of("/proc/self/ns/user"));
    } catch (IOException gone) {
      return true;
    }
  }

  @Override
  public Launch confine(Launch launch, Enclosure enclosure) {
    return confine(bwrap(), launch, enclosure);
  }

  private String bwrap() {
    String bwrap = proven;
    return bwrap != null ? bwrap : find();
  }

  private Launch confine(String bwrap, Launch launch, Enclosure enclosure) {
    return confine(bwrap, launch, enclosure, false);
  }

  private Launch confine(String bwrap, Launch launch, Enclosure enclosure, boolean isHolder) {
    List<String> inside = launch.resolve();
    View view = View.of(enclosure, options.mounts());
    SYSTEM.forEach(path -> view.showSystem(Path.of(path)));
    if (!options.proxied()) {
      view.showSystem(RESOLVER);
    }
    SYSTEM_SECRETS.forEach(path -> Route.of(Path.of(path)).ifPresent(view::hide));
    Installation.showWithInterpreters(Path.of(inside.get(0)), launch, view);
    Network network = Network.of(options, enclosure);
    Optional<String> joined = launch.network();
    String startRelay =
        network
            .relay()
            .filter(relay -> joined.isEmpty())
            .map(relay -> relay.start(showSocat(view)))
            .orElse("");
    network.closeOtherWays(view);
    Variables variables = Variables.of(network.variables(launch.environment()), view);

    List<String> command = new ArrayList<>(joined.map(this::entering).orElse(List.of()));
    command.add(bwrap);
    command.addAll(ISOLATION);
    command.addAll(isHolder ? HOLDERS_DEVICES : DEVICES);
    if (!enclosure.mayNest() && view.hasCoverInWritable()) {
      command.addAll(noNesting(bwrap));
    }
    if (network.isOpen() || joined.isPresent()) {
      command.add("--share-net");
    }
    command.addAll(
        files(view, network.relay().map(relay -> relay.mounts(bundlesIn(view))).orElse(Map.of())));
    Collections.addAll(command, "--chdir", launch.directory().toString(), "--");
    String script = startRelay + variables.unpackAndRun();
    Collections.addAll(
        command, "/bin/sh", "-c", isHolder ? script : OUTLAST.formatted(script), "sh");
    command.addAll(inside);
    return launch.withCommand(command).withEnvironment(variables.packed()).asSupervisor();
  }

  /** Without the egress proxy, an older bubblewrap is used as far as it goes. */
  private List<String> noNesting(String bwrap) {
    if (canForbidNesting) {
      return NO_NESTING;
    }
    if (options.proxied()) {
      throw ErrorCode.SANDBOX_UNAVAILABLE.exception(
          "%s cannot protect the git settings in this directory, as it lacks --disable-userns. Install bubblewrap 0.8 or later, not setuid, or use a worktree."
              .formatted(bwrap));
    }
    return List.of();
  }

  private static List<Path> bundlesIn(View view) {
    return SYSTEM_BUNDLES.stream()
        .flatMap(path -> Route.of(Path.of(path)).stream())
        .map(Route::real)
        .filter(view::isVisible)
        .toList();
  }

  /** {@code placed} holds files of the host, by another path that they have inside. */
  private static List<String> files(View view, Map<Path, Path> placed) {
    List<String> arguments = new ArrayList<>();
    List<String> covers = new ArrayList<>();
    for (Map.Entry<Path, View.Access> mount : view.mounts().entrySet()) {
      String path = mount.getKey().toString();
      if (mount.getValue() != View.Access.HIDDEN) {
        String bind = mount.getValue() == View.Access.WRITE ? "--bind" : "--ro-bind";
        Collections.addAll(arguments, bind, view.sourceOf(mount.getKey()).toString(), path);
      } else if (Files.isDirectory(mount.getKey())) {
        Collections.addAll(arguments, "--tmpfs", path);
        covers.add(path);
      } else {
        Collections.addAll(arguments, "--ro-bind", "/dev/null", path);
      }
    }
    view.routes().stream()
        .flatMap(route -> route.links().stream())
        .filter(link -> !view.isVisible(link.path()))
        .distinct()
        .forEach(
            link ->
                Collections.addAll(
                    arguments, "--symlink", link.target().toString(), link.path().toString()));
    placed.forEach(
        (inside, real) ->
            Collections.addAll(arguments, "--ro-bind", real.toString(), inside.toString()));
    // Last, as mount points are made in them. A write there should fail, not vanish.
    Stream.concat(covers.stream(), Stream.of("/"))
        .forEach(path -> Collections.addAll(arguments, "--remount-ro", path));
    return arguments;
  }

  private String find() {
    return tools
        .find("bwrap")
        .orElseThrow(
            () ->
                ErrorCode.SANDBOX_UNAVAILABLE.exception(
                    "Bubblewrap is not installed, and runs only on Linux. Run: apt install bubblewrap (or dnf install bubblewrap), or choose another kind of sandbox."));
  }

  private String findNsenter() {
    return tools
        .find("nsenter")
        .orElseThrow(
            () ->
                ErrorCode.SANDBOX_UNAVAILABLE.exception(
                    "A sandbox with a network of its own needs nsenter, which is not on the worker's PATH. Run: apt install util-linux (or dnf install util-linux)."));
  }

  private String showSocat(View view) {
    String socat = findSocat();
    Installation.show(Path.of(socat), view);
    return socat;
  }

  private String findSocat() {
    return tools
        .find(Relay.PROGRAM)
        .orElseThrow(
            () ->
                ErrorCode.SANDBOX_UNAVAILABLE.exception(
                    "sandbox.egress and forwarded ports need socat, which is not on the worker's PATH. Run: apt install socat (or dnf install socat)."));
  }
}
