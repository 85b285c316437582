package dev.drover.agent.host;

import dev.drover.agent.Agent;
import dev.drover.agent.AgentContext;
import dev.drover.agent.AgentDescriptor;
import dev.drover.agent.Ending;
import dev.drover.agent.Preflight;
import dev.drover.agent.SessionStore;
import dev.drover.agent.loop.Loop;
import dev.drover.agent.process.Child;
import dev.drover.agent.process.Exit;
import dev.drover.agent.process.Launch;
import dev.drover.agent.process.ProcessEngine;
import dev.drover.agent.process.ProcessListener;
import dev.drover.agent.stream.StreamReader;
import dev.drover.agent.stream.TextReader;
import dev.drover.model.DroverException;
import dev.drover.model.event.Channel;
import dev.drover.model.event.Payload;
import dev.drover.model.event.Payload.AgentExited;
import dev.drover.model.event.Payload.AgentStarted;
import dev.drover.model.event.Payload.Output;
import dev.drover.model.event.Settings;
import dev.drover.model.internal.ErrorCode;
import java.net.http.HttpClient;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One agent from its opening to its closing, with its processes. It is that agent's context. */
final class Instance implements AgentContext {
  private static final System.Logger LOG = System.getLogger(Instance.class.getName());
  private static final String BAD_JAR =
      " Its jar lacks a library, or was rebuilt since the worker started.";

  private final AgentHost host;
  private final Placement placement;
  private final ProcessEngine engine;
  private final Loop loop;
  private final Set<Child> children = new HashSet<>();

  private final List<Runnable> awaitingRoom = new ArrayList<>();
  private @Nullable Agent agent;
  private boolean paused;
  private boolean ending;
  private boolean closed;

  Instance(AgentHost host, Placement placement, ProcessEngine engine, Loop loop) {
    this.host = host;
    this.placement = placement;
    this.engine = engine;
    this.loop = loop;
  }

  void open() {
    guard(
        () -> {
          Preflight.check(descriptor(), environment());
          agent = placement.module().open(this);
        });
  }

  void call(Consumer<Agent> method) {
    Agent target = agent;
    if (target != null && !ending) {
      guard(() -> method.accept(target));
    }
  }

  void setPaused(boolean pause) {
    paused = pause;
    children.forEach(pause ? Child::pause : Child::resume);
    if (!pause) {
      awaitingRoom.forEach(loop()::execute);
      awaitingRoom.clear();
    }
  }

  boolean hasProcess() {
    return !children.isEmpty();
  }

  boolean isEnding() {
    return ending;
  }

  /** Completes on the loop, when the processes are gone and nothing more will be emitted. */
  CompletableFuture<Void> end() {
    ending = true;
    return CompletableFuture.allOf(
            children.stream().map(Child::terminate).toArray(CompletableFuture<?>[]::new))
        .thenRunAsync(
            () -> {
              closed = true;
              if (agent != null) {
                guard(agent::close);
              }
            },
            loop);
  }

  /** The agent's own tasks are guarded like every other call of its code. */
  @Override
  public Loop loop() {
    return new Loop() {
      @Override
      public void execute(Runnable task) {
        loop.execute(() -> guardUnlessClosed(task));
      }

      @Override
      public Timer after(Duration delay, Runnable task) {
        return loop.after(delay, () -> guardUnlessClosed(task));
      }
    };
  }

  @Override
  public AgentDescriptor descriptor() {
    return placement.module().descriptor();
  }

  @Override
  public Map<String, String> environment() {
    return placement.environment();
  }

  @Override
  public SessionStore store() {
    return placement.store();
  }

  @Override
  public System.Logger logger() {
    return System.getLogger("agent." + descriptor().id());
  }

  @Override
  public HttpClient http() {
    return Http.CLIENT;
  }

  @Override
  public void whenWritable(Runnable task) {
    if (paused) {
      awaitingRoom.add(task);
    } else {
      loop().execute(task);
    }
  }

  @Override
  public Settings settings() {
    return host.settings();
  }

  @Override
  public Path directory() {
    return placement.directory();
  }

  @Override
  public Optional<String> conversation() {
    return host.conversation();
  }

  @Override
  public int maxMessageBytes() {
    return placement.maxMessageBytes();
  }

  @Override
  public void emit(Payload event) {
    if (!closed) {
      host.report(event);
    }
  }

  @Override
  public void emitFor(@Nullable String call, Payload event) {
    if (!closed) {
      host.reportFor(call, event);
    }
  }

  @Override
  public Launch launch() {
    return Launch.of(descriptor().command())
        .in(placement.directory())
        .withEnvironment(placement.environment());
  }

  @Override
  public Child start(Launch launch, StreamReader stdout, Consumer<Ending> onExit) {
    if (ending) {
      throw ErrorCode.AGENT_ERROR.exception("The agent is being ended.");
    }
    Child child =
        engine.start(placement.sandbox().apply(launch), loop, new Streams(stdout, onExit));
    children.add(child);
    child.gone().thenRunAsync(() -> children.remove(child), loop);
    if (paused) {
      child.pause();
    }
    emit(new AgentStarted(child.pid(), null));
    return child;
  }

  @Override
  public void fail(DroverException why) {
    if (!ending) {
      host.fail(why);
    }
  }

  @Override
  public void finish(String reason) {
    host.finish(reason);
  }

  private void guardUnlessClosed(Runnable agentCode) {
    if (!closed) {
      guard(agentCode);
    }
  }

  private void guard(Runnable agentCode) {
    try {
      agentCode.run();
    } catch (DroverException e) {
      fail(e);
    } catch (RuntimeException | LinkageError e) {
      LOG.log(System.Logger.Level.ERROR, "The module of " + placement + " failed", e);
      fail(
          ErrorCode.AGENT_ERROR.exception(
              "The agent's module failed with %s. The worker's log has the details.%s"
                  .formatted(
                      e.getClass().getSimpleName(), e instanceof LinkageError ? BAD_JAR : "")));
    }
  }

  /** Made on first use, and shared, as each client has a thread. */
  private static final class Http {
    static final HttpClient CLIENT =
        HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .connectTimeout(Duration.ofSeconds(15))
            .build();
  }

  /** Turns a process's stderr and exit into events, and passes its stdout to the agent. */
  private final class Streams implements ProcessListener {
    private static final int TAIL_CHARS = 1000;

    private final StreamReader stdout;
    private final StreamReader stderr;
    private final Consumer<Ending> onExit;
    private String tail = "";

    Streams(StreamReader stdout, Consumer<Ending> onExit) {
      this.stdout = stdout;
      this.stderr = new TextReader(Channel.STDERR, loop, this::onStderr);
      this.onExit = onExit;
    }

    @Override
    public void onOutput(Channel channel, byte[] bytes) {
      if (channel == Channel.STDOUT) {
        host.heard();
      }
      guard(() -> (channel == Channel.STDOUT ? stdout : stderr).accept(bytes));
    }

    @Override
    public void onExit(Exit exit) {
      guard(stdout::end);
      stderr.end();
      emit(new AgentExited(exit.code(), exit.signal()));
      guard(() -> onExit.accept(new Ending(exit, tail)));
    }

    private void onStderr(Output output) {
      String all = tail + output.text();
      tail = all.substring(Math.max(0, all.length() - TAIL_CHARS));
      emit(output);
    }
  }
}
