package dev.drover.agent.process;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.drover.agent.internal.Deadline;
import dev.drover.agent.loop.Loop;
import dev.drover.model.event.Channel;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A running process. Any thread may call its methods.
 *
 * <p>Its descendants never outlive it: when it exits they get TERM, and after the grace period
 * KILL.
 */
public final class Child {
  /** How long a descendant that still holds a pipe may be silent before the pipe is closed. */
  private static final Duration QUIET = Duration.ofMillis(200);

  private static final int MAX_DRAIN_ROUNDS = 5;

  /** After an exit, back-pressure is ignored for this much: a pipe holds no more. */
  private static final int MAX_DRAIN_BYTES = 1 << 20;

  private final Spawned process;
  private final Launch launch;
  private final Loop loop;
  private final ProcessListener listener;
  private final Reaper reaper;
  private final String mark;
  private final Supplier<CompletableFuture<Void>> cleanUp;
  private final Stdin stdin;
  private final List<Pipe> pipes;
  private final CompletableFuture<Exit> exit = new CompletableFuture<>();
  private final CompletableFuture<Void> gone = new CompletableFuture<>();

  private volatile boolean paused;
  private Loop.Timer timeout = Loop.Timer.NONE;
  private boolean timedOut;
  private @Nullable Exit status;
  private @Nullable CompletableFuture<Integer> reaping;
  private boolean finished;

  Child(
      Spawned process,
      Launch launch,
      Loop loop,
      ProcessListener listener,
      Reaper reaper,
      String mark,
      Supplier<CompletableFuture<Void>> cleanUp) {
    this.process = process;
    this.launch = launch;
    this.loop = loop;
    this.listener = listener;
    this.reaper = reaper;
    this.mark = mark;
    this.cleanUp = cleanUp;
    this.stdin = new Stdin(process.stdin());
    this.pipes =
        List.of(
            new Pipe(Channel.STDOUT, process.stdout()), new Pipe(Channel.STDERR, process.stderr()));
  }

  public long pid() {
    return process.pid();
  }

  /**
   * Queues bytes for stdin. The result, which completes on the loop, is true once all are in the
   * pipe, and false if the process stopped reading for good or 64 MiB were already waiting.
   */
  public CompletableFuture<Boolean> write(byte[] bytes) {
    CompletableFuture<Boolean> written = new CompletableFuture<>();
    loop.execute(() -> stdin.write(bytes, written));
    return written;
  }

  /** Closes stdin after what is queued. */
  public void closeInput() {
    loop.execute(stdin::closeWhenWritten);
  }

  /** Stops reading, so that the process blocks once its pipes are full. */
  public void pause() {
    paused = true;
  }

  public void resume() {
    paused = false;
    loop.execute(() -> pipes.forEach(Pipe::read));
  }

  /** Sends TERM to the whole tree and, after the grace period, KILL. Returns {@link #gone}. */
  public CompletableFuture<Void> terminate() {
    loop.execute(this::reap);
    return gone();
  }

  /** Completes after the last output. A descendant that holds a pipe does not delay it for long. */
  public CompletableFuture<Exit> exit() {
    return exit.copy();
  }

  /** Completes after {@link #exit}, once no descendant is left either. */
  public CompletableFuture<Void> gone() {
    return gone.copy();
  }

  void begin() {
    loop.execute(
        () -> {
          pipes.forEach(Pipe::read);
          launch.timeout().ifPresent(limit -> timeout = Deadline.after(loop, limit, this::timeOut));
          process.exit().thenAcceptAsync(this::exited, loop);
        });
    launch
        .input()
        .ifPresent(
            input -> {
              write(input.getBytes(UTF_8));
              closeInput();
            });
  }

  private void timeOut() {
    timedOut = true;
    reap();
  }

  private CompletableFuture<Integer> reap() {
    if (reaping == null) {
      reaping =
          reaper.end(Tree.of(process, mark, status == null, launch.isSupervisor()), launch.grace());
    }
    return reaping;
  }

  private void exited(Exit how) {
    status = how;
    timeout.cancel();
    pipes.forEach(Pipe::read);
    // When the tree was told to end, a wrapper's child may still have last words to say.
    CompletableFuture<?> heardOut = reaping != null ? reaping : process.exit();
    heardOut.thenRunAsync(() -> finishWhenQuiet(1), loop);
    finishIfDrained();
  }

  private void finishWhenQuiet(int round) {
    long before = drained();
    loop.after(
        QUIET,
        () -> {
          if (drained() == before || round == MAX_DRAIN_ROUNDS) {
            finish();
          } else {
            finishWhenQuiet(round + 1);
          }
        });
  }

  private long drained() {
    return pipes.stream().mapToLong(pipe -> pipe.bytesSinceExit).sum();
  }

  private void finishIfDrained() {
    if (status != null && pipes.stream().allMatch(pipe -> pipe.closed)) {
      finish();
    }
  }

  private void finish() {
    if (finished || status == null) {
      return;
    }
    finished = true;
    Exit result = new Exit(status.code(), status.signal(), timedOut);
    try {
      pipes.forEach(Pipe::close);
      stdin.abandon();
      listener.onExit(result);
    } finally {
      exit.complete(result);
      CompletableFuture<?> ended =
          result.succeeded() ? reap() : reap().thenComposeAsync(count -> cleanUp.get(), loop);
      ended.whenCompleteAsync((ignored, failure) -> gone.complete(null), loop);
    }
  }

  private final class Pipe {
    private final Channel channel;
    private final Spawned.Source source;
    private boolean reading;
    private boolean closed;
    private long bytesSinceExit;

    Pipe(Channel channel, Spawned.Source source) {
      this.channel = channel;
      this.source = source;
    }

    void read() {
      boolean draining = status != null && bytesSinceExit < MAX_DRAIN_BYTES;
      if (!reading && !closed && (draining || !paused)) {
        reading = true;
        source.read(this::receive);
      }
    }

    private void receive(byte[] chunk) {
      reading = false;
      if (chunk.length == 0) {
        close();
        finishIfDrained();
        return;
      }
      bytesSinceExit += status == null ? 0 : chunk.length;
      try {
        listener.onOutput(channel, chunk);
      } finally {
        read();
      }
    }

    void close() {
      if (!closed) {
        closed = true;
        byte[] rest = source.close();
        if (rest.length > 0) {
          listener.onOutput(channel, rest);
        }
      }
    }
  }
}
