package dev.drover.launcher.forward;

import dev.drover.client.DroverClient;
import dev.drover.client.SessionChannel;
import dev.drover.model.Daemons;
import dev.drover.model.DroverException;
import dev.drover.model.SessionId;
import dev.drover.model.Text;
import dev.drover.model.internal.ErrorCode;
import java.io.IOException;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicReference;

/** Carries the connections to local ports into a session. */
public final class Forwarder {
  /** As many as a worker takes for a port. Further ones wait here, and are not refused. */
  private static final int MAX_CONNECTIONS = 64;

  private interface Task {
    void run() throws IOException;
  }

  private final DroverClient client;
  private final SessionId session;
  private final Executor threads = Executors.newCachedThreadPool(Daemons.named("drover-forward"));
  private final CompletableFuture<Void> failed = new CompletableFuture<>();

  /** A browser tries again and again, so a remark is not repeated until something has worked. */
  private final AtomicReference<String> lastRemark = new AtomicReference<>("");

  public Forwarder(DroverClient client, SessionId session) {
    this.client = client;
    this.session = session;
  }

  /** Prints each port's URL. It ends only by throwing, when a port is lost for good. */
  public void run(List<PortPair> pairs) {
    List<LocalPort> bound = new ArrayList<>();
    try {
      // First, so that a port which is taken wakes no session.
      pairs.forEach(pair -> bound.add(LocalPort.bind(pair)));
      for (int i = 0; i < pairs.size(); i++) {
        serve(bound.get(i), pairs.get(i).remote());
      }
      System.err.println("Forwarding until you press Ctrl-C.");
      failed.join();
    } finally {
      bound.forEach(LocalPort::close);
    }
  }

  private void serve(LocalPort local, int remote) {
    HeldPort held = new HeldPort(client, session, remote, this::remark);
    Semaphore room = new Semaphore(MAX_CONNECTIONS);
    start(held::keep);
    local.listeners().forEach(listener -> start(() -> accept(listener, room, held)));
    System.out.printf("http://localhost:%d -> %d%n", local.number(), remote);
    System.out.flush();
  }

  private void start(Task task) {
    threads.execute(
        () -> {
          try {
            task.run();
          } catch (IOException e) {
            failed.completeExceptionally(
                ErrorCode.START_FAILED.exception(
                    "No more connections can be accepted: " + e.getMessage()));
          } catch (RuntimeException e) {
            failed.completeExceptionally(e);
          }
        });
  }

  private void accept(ServerSocket listener, Semaphore room, HeldPort held) throws IOException {
    while (true) {
      Socket socket = listener.accept();
      room.acquireUninterruptibly();
      threads.execute(
          () -> {
            try (socket) {
              carry(socket, held);
            } catch (IOException gone) {
              // The local client has hung up, which is its right.
            } finally {
              room.release();
            }
          });
    }
  }

  private void carry(Socket socket, HeldPort held) throws IOException {
    // Until the server has finished, any end is a reset, so that no client takes half for all.
    socket.setSoLinger(true, 0);
    try (SessionChannel connection = held.connect()) {
      lastRemark.set("");
      ForwardedConnection.carry(socket, connection);
    } catch (DroverException e) {
      if (!ErrorCode.INTERRUPTED.matches(e)) {
        remark(String.valueOf(e.getMessage()));
      }
    }
  }

  private void remark(String sentence) {
    if (!failed.isDone() && !sentence.equals(lastRemark.getAndSet(sentence))) {
      System.err.println(Text.printable(sentence));
    }
  }
}
