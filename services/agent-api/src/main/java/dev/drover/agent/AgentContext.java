package dev.drover.agent;

import dev.drover.agent.loop.Loop;
import dev.drover.agent.process.Child;
import dev.drover.agent.process.Launch;
import dev.drover.agent.stream.StreamReader;
import dev.drover.model.DroverException;
import dev.drover.model.event.Payload;
import dev.drover.model.event.Payload.ConversationUpdated;
import dev.drover.model.event.Payload.Fact;
import dev.drover.model.event.Payload.Notice;
import dev.drover.model.event.Settings;
import java.net.http.HttpClient;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** What an agent may use. Call it only on {@link #loop}. */
public interface AgentContext {
  Loop loop();

  /** The agent as the operator configured it, with its {@link AgentDescriptor#settings}. */
  AgentDescriptor descriptor();

  /** The session's settings, with any model or mode that the agent has since switched to. */
  Settings settings();

  /** The agent's variables, which may hold its key. */
  Map<String, String> environment();

  /** The session's history, blobs and private directory. */
  SessionStore store();

  /** Writes to the worker's log. */
  System.Logger logger();

  /** Follows no redirect. Use its asynchronous methods, and come back on {@link #loop}. */
  HttpClient http();

  /**
   * Runs the task on the loop once the log has room. An agent with no process reads on only then,
   * so that it cannot flood.
   */
  void whenWritable(Runnable task);

  /** The session's workspace. */
  Path directory();

  /** The id in the latest {@link ConversationUpdated} of this session, on any worker. */
  Optional<String> conversation();

  /** The most that one message of the agent's protocol may take. */
  int maxMessageBytes();

  /**
   * Adds an event to the session: a {@link Fact}, a {@link Notice}, the end of a prompt, or the
   * cancelling of an interaction. An interaction's id must be new to the session.
   */
  void emit(Payload event);

  /**
   * Adds an event of work in the background, which belongs to the turn that made this tool call and
   * not to the running one. With no call, it belongs to no turn. An event that itself names its
   * call, job or interaction needs only {@link #emit}.
   */
  default void emitFor(@Nullable String call, Payload event) {
    emit(event);
  }

  /** The descriptor's command, in the workspace, with the agent's environment. */
  Launch launch();

  /**
   * Starts a process. Its start, its stderr and its exit become events, it is paused while the log
   * is behind, and it is ended when the agent is.
   *
   * @param onExit called after the last of its output
   * @throws DroverException if it cannot start
   */
  Child start(Launch launch, StreamReader stdout, Consumer<Ending> onExit);

  /** Gives up on this agent: its processes are ended, and a running turn fails. */
  void fail(DroverException why);

  /** Says that a line agent is done, which stops its session. */
  void finish(String reason);
}
