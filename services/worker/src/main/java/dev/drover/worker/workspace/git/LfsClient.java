package dev.drover.worker.workspace.git;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Lists;
import dev.drover.model.Daemons;
import dev.drover.model.DroverException;
import dev.drover.model.Ids;
import dev.drover.model.Text;
import dev.drover.model.internal.ErrorCode;
import dev.drover.model.json.Json;
import dev.drover.model.json.MalformedJsonException;
import dev.drover.platform.bases.ImmutableFiles;
import dev.drover.platform.disk.Disk;
import java.io.ByteArrayOutputStream;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.OutputStream;
import java.net.http.HttpRequest.BodyPublishers;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** Transfers objects by LFS's batch API and its {@code basic} adapter. Its methods block. */
public final class LfsClient {
  private static final int OBJECTS_PER_BATCH = 100;
  private static final int AT_ONCE = 8;
  private static final int MAX_REPLY_BYTES = 8 << 20;
  private static final String MEDIA_TYPE = "application/vnd.git-lfs+json";

  record Batch(String operation, List<String> transfers, @Nullable Ref ref, List<Wanted> objects) {}

  record Ref(String name) {}

  record Wanted(String oid, long size) {}

  record Reply(List<Offer> objects) {}

  record Offer(String oid, Map<String, Action> actions, @Nullable Problem error) {}

  record Action(String href, Map<String, String> header) {}

  record Problem(@Nullable String message) {}

  private final LfsHttp http;
  private final CommandRunner commands;

  LfsClient(LfsHttp http, CommandRunner commands) {
    this.http = http;
    this.commands = commands;
  }

  /** Writes each object into the git directory, once it has been checked against its pointer. */
  public void download(List<LfsPointer> objects, Path gitDirectory) {
    transfer(
        "download",
        null,
        objects,
        (object, actions) -> {
          Action action = actions.get("download");
          if (action == null) {
            throw failure(object, "offers no way to download it");
          }
          get(object, action, gitDirectory.resolve(LfsPointer.pathOf(object.sha256())));
        });
  }

  /**
   * Sends those of the git directory's objects that the server lacks, for a push to {@code ref}.
   */
  public void upload(List<LfsPointer> objects, Path gitDirectory, String ref) {
    transfer(
        "upload",
        new Ref(ref),
        objects,
        (object, actions) -> {
          Action upload = actions.get("upload");
          Action verify = actions.get("verify");
          if (upload != null) {
            put(object, upload, gitDirectory.resolve(LfsPointer.pathOf(object.sha256())));
          }
          if (upload != null && verify != null) {
            post(verify, new Wanted(object.sha256(), object.bytes()));
          }
        });
  }

  private void transfer(
      String operation,
      @Nullable Ref ref,
      List<LfsPointer> objects,
      BiConsumer<LfsPointer, Map<String, Action>> each) {
    ExecutorService threads = Executors.newFixedThreadPool(AT_ONCE, Daemons.named("drover-lfs"));
    try {
      for (List<LfsPointer> some : Lists.partition(objects, OBJECTS_PER_BATCH)) {
        CompletableFuture<Reply> reply =
            CompletableFuture.supplyAsync(() -> ask(operation, ref, some), threads);
        commands.await(reply, "The LFS " + operation);
        List<CompletableFuture<Void>> transfers =
            some.stream()
                .map(
                    object ->
                        CompletableFuture.runAsync(
                            () -> each.accept(object, actionsFor(object, reply.join())), threads))
                .toList();
        transfers.forEach(transfer -> commands.await(transfer, "The LFS " + operation));
      }
    } finally {
      threads.shutdownNow();
    }
  }

  private Reply ask(String operation, @Nullable Ref ref, List<LfsPointer> objects) {
    List<Wanted> wanted =
        objects.stream().map(object -> new Wanted(object.sha256(), object.bytes())).toList();
    byte[] reply =
        post(
            new Action(http.endpoint + "/objects/batch", Map.of()),
            new Batch(operation, List.of("basic"), ref, wanted));
    try {
      return Json.read(reply, Reply.class);
    } catch (MalformedJsonException e) {
      throw ErrorCode.GIT_FAILED.exception(
          "The server at %s does not answer as an LFS server does."
              .formatted(http.endpoint.getHost()));
    }
  }

  private Map<String, Action> actionsFor(LfsPointer object, Reply reply) {
    Offer offer =
        reply.objects().stream()
            .filter(each -> each.oid().equals(object.sha256()))
            .findFirst()
            .orElseThrow(() -> failure(object, "has left it out of its answer"));
    Problem problem = offer.error();
    if (problem != null) {
      throw failure(
          object, "says: " + Text.oneLine(http.git.redact(String.valueOf(problem.message())), 200));
    }
    return offer.actions();
  }

  private void get(LfsPointer object, Action action, Path file) {
    Path draft = Disk.privateDirectory(requireNonNull(file.getParent())).resolve(Ids.random());
    try {
      try (OutputStream out = Files.newOutputStream(draft)) {
        http.send(
            "GET", action.href(), action.header(), BodyPublishers.noBody(), out, object.bytes());
      }
      if (!ImmutableFiles.sha256(draft).equals(object.sha256())) {
        throw failure(object, "has sent other content");
      }
      Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
    } catch (IOException e) {
      throw Disk.failure("write", file, e);
    } finally {
      Disk.delete(draft);
    }
  }

  private void put(LfsPointer object, Action action, Path file) {
    try {
      http.send(
          "PUT",
          action.href(),
          headersOf(action, Map.of("Content-Type", "application/octet-stream")),
          BodyPublishers.ofFile(file),
          OutputStream.nullOutputStream(),
          MAX_REPLY_BYTES);
    } catch (FileNotFoundException e) {
      throw failure(object, "has no copy");
    }
  }

  private byte[] post(Action action, Object request) {
    ByteArrayOutputStream reply = new ByteArrayOutputStream();
    http.send(
        "POST",
        action.href(),
        headersOf(action, Map.of("Accept", MEDIA_TYPE, "Content-Type", MEDIA_TYPE)),
        BodyPublishers.ofByteArray(Json.bytes(request)),
        reply,
        MAX_REPLY_BYTES);
    return reply.toByteArray();
  }

  private static Map<String, String> headersOf(Action action, Map<String, String> usual) {
    Map<String, String> headers = new LinkedHashMap<>(usual);
    headers.putAll(action.header());
    return headers;
  }

  private static DroverException failure(LfsPointer object, String what) {
    return ErrorCode.GIT_FAILED.exception(
        "Of the object %s, the LFS server %s.".formatted(object.sha256(), what));
  }
}
