package dev.drover.gateway.access;

import dev.drover.gateway.api.AboutSession;
import dev.drover.gateway.api.Caller;
import dev.drover.gateway.api.NotFound;
import dev.drover.gateway.api.OneBlob;
import dev.drover.gateway.api.Operation;
import dev.drover.gateway.api.Problem;
import dev.drover.gateway.api.Right;
import dev.drover.gateway.audit.Audit;
import dev.drover.gateway.sessions.SessionLookup;
import dev.drover.model.DroverException;
import dev.drover.model.SessionId;
import dev.drover.model.event.Blob;
import dev.drover.model.internal.ErrorCode;
import dev.drover.model.internal.Records;
import dev.drover.model.session.Session;
import dev.drover.platform.blobs.Blobs;
import io.vertx.core.Future;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The one authorisation check, which works from an operation's declaration. It has two steps:
 * {@link #admit} before a request is read, and {@link #authorize} on the bound request.
 */
public final class AccessGuard {
  /** Each may cost a look at the end of the log. */
  private static final int MAX_SESSIONS_REFERRED_TO = 100;

  private final SessionLookup sessions;
  private final Authenticator authenticator;
  private final RateLimiter rateLimiter;
  private final Audit audit;
  private final Runnable checkRoom;

  /** {@code checkRoom} throws if the gateway can take no more work. */
  public AccessGuard(
      SessionLookup sessions,
      Authenticator authenticator,
      RateLimiter rateLimiter,
      Audit audit,
      Runnable checkRoom) {
    this.audit = audit;
    this.sessions = sessions;
    this.authenticator = authenticator;
    this.rateLimiter = rateLimiter;
    this.checkRoom = checkRoom;
  }

  /** Throws unless the caller's token, rate and role allow the operation now. */
  public void admit(Operation<?, ?> operation, Caller caller) {
    if (operation.right() == Right.NONE) {
      return;
    }
    if (caller.equals(Caller.ANONYMOUS)) {
      throw BearerTokens.refusal();
    }
    authenticator
        .objectionTo(caller)
        .filter(
            why -> !(ErrorCode.NOT_READY.matches(why) && operation.is(Operation.Trait.DIAGNOSES)))
        .ifPresent(
            objection -> {
              throw objection;
            });
    if (operation.is(Operation.Trait.ADDS_WORK)) {
      checkRoom.run();
    }
    if (caller.isAdmin()) {
      return;
    }
    rateLimiter.take(caller.account());
    if (caller.agent() != null && !operation.is(Operation.Trait.FOR_AGENTS)) {
      throw refuse(
          caller,
          operation,
          null,
          "A session's token may only list agents, dispatch tasks, and read or cancel those tasks.");
    }
    checkRole(operation, operation.right(), caller);
  }

  /** Fails unless an admitted caller may have the session and the blobs that the request names. */
  public <Q extends Record> Future<Void> authorize(
      Operation<Q, ?> operation, Q request, Caller caller) {
    Right right = operation.rightFor().apply(request);
    if (right == Right.NONE || caller.isAdmin()) {
      return Future.succeededFuture();
    }
    checkRole(operation, right, caller);
    Set<SessionId> owners = ownersOfBlobsIn(request, caller);
    Future<Void> allowed =
        request instanceof AboutSession about
            ? checkSession(operation, right, about.session(), caller)
            : Future.succeededFuture();
    return allowed.compose(passed -> checkOwners(owners, caller));
  }

  /** For a request whose blobs are found only once its handler has read it. */
  public Future<Void> checkBlobs(Record request, Caller caller) {
    return caller.isAdmin()
        ? Future.succeededFuture()
        : checkOwners(ownersOfBlobsIn(request, caller), caller);
  }

  private Future<Void> checkOwners(Set<SessionId> owners, Caller caller) {
    Future<Void> allowed = Future.succeededFuture();
    for (SessionId owner : owners) {
      allowed =
          allowed.compose(
              passed -> readable(owner, caller, Right.READ_SESSION, NotFound::blob).mapEmpty());
    }
    return allowed;
  }

  /** Fails unless the caller holds the right. A session that they may not read is not found. */
  public Future<Void> checkSession(
      Operation<?, ?> operation, Right right, SessionId id, Caller caller) {
    if (caller.isAdmin()) {
      return Future.succeededFuture();
    }
    return readable(id, caller, right, () -> NotFound.subject(operation, id.value()))
        .map(
            session -> {
              if (!right.isHeld(caller, session)) {
                throw refuse(
                    caller,
                    operation,
                    id,
                    (right == Right.OWN_SESSION
                            ? "Only the session's owner, %s, or an admin may do this."
                            : "You may only view this session. Ask its owner, %s, for control.")
                        .formatted(session.by()));
              }
              return null;
            });
  }

  private DroverException refuse(
      Caller caller, Operation<?, ?> operation, @Nullable SessionId session, String why) {
    DroverException refusal = Problem.forbidden(why);
    audit.failed(caller, operation, session, refusal);
    return refusal;
  }

  private void checkRole(Operation<?, ?> operation, Right right, Caller caller) {
    if (!caller.role().includes(right.role())) {
      boolean ownWouldDo =
          operation.is(Operation.Trait.HAS_PERSONAL_FORM)
              && caller.role().includes(operation.right().role());
      String advice =
          ownWouldDo
              ? "Your own credentials are stored, listed and removed with 'personal' (--personal). For any others, ask an admin."
              : "Ask an admin.";
      throw refuse(
          caller,
          operation,
          null,
          "This needs the role %s, and you are a %s. %s"
              .formatted(right.role(), caller.role(), advice));
    }
  }

  /**
   * Another gateway may have shared the session a moment ago, so a refusal waits for the log's end.
   */
  private Future<Session> readable(
      SessionId id, Caller caller, Right right, Supplier<DroverException> unknown) {
    return sessions
        .find(id, session -> right.isHeld(caller, session))
        .map(found -> found.filter(caller::mayRead).orElseThrow(unknown));
  }

  /** Naming a blob in any request reads it, or copies it to where the caller can read it. */
  private static Set<SessionId> ownersOfBlobsIn(Record request, Caller caller) {
    List<Optional<SessionId>> owners = blobsIn(request).map(Blobs::ownerOfBlob).toList();
    // An upload belongs to no session, and so to none of an agent's children.
    if (caller.agent() != null && owners.contains(Optional.<SessionId>empty())) {
      throw NotFound.blob();
    }
    Set<SessionId> distinct = owners.stream().flatMap(Optional::stream).collect(Collectors.toSet());
    if (distinct.size() > MAX_SESSIONS_REFERRED_TO) {
      throw Problem.invalid(
          "A request names the blobs of at most " + MAX_SESSIONS_REFERRED_TO + " sessions.");
    }
    return distinct;
  }

  /** It looks through every field, so that a new request cannot forget to declare a blob. */
  private static Stream<String> blobsIn(@Nullable Object value) {
    if (value instanceof Blob blob) {
      return Stream.of(blob.blob());
    }
    if (value instanceof OneBlob named) {
      return Stream.of(named.blob());
    }
    Collection<?> parts =
        value instanceof Record record
            ? Records.valuesOf(record).values()
            : value instanceof Map<?, ?> map
                ? map.values()
                : value instanceof Collection<?> items ? items : List.of();
    return parts.stream().flatMap(AccessGuard::blobsIn);
  }
}
