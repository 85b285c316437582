package dev.drover.gateway.api;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.drover.model.internal.Records;
import io.vertx.core.Future;
import io.vertx.core.http.HttpMethod;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * One thing that a client can ask for, declared once. REST, the WebSocket, gRPC, MCP, the access
 * check and the generated contracts all work from these declarations.
 *
 * @param name the WebSocket's {@code op}, and OpenAPI's {@code operationId}
 * @param route absent if only a two-way connection offers the operation
 * @param request a record of the path's parameters and the other fields
 * @param rpc the method of {@code drover.v1.Sessions}, if there is one
 * @param right what every request needs
 * @param rightFor what one request needs, which may be more
 * @param auditedFields the fields that the audit log quotes
 * @param mediaTypes of an HTTP reply that is not JSON, or need not be
 * @param adjust rewrites released spellings in a request's JSON, before it is bound
 * @param handler absent if a face serves the operation itself
 */
public record Operation<Q extends Record, R>(
    String name,
    @Nullable Route route,
    Class<Q> request,
    Class<R> reply,
    String summary,
    @Nullable String rpc,
    Right right,
    Function<Q, Right> rightFor,
    Set<Trait> traits,
    List<String> auditedFields,
    List<String> mediaTypes,
    Consumer<ObjectNode> adjust,
    @Nullable Handler<?, Q, R> handler) {

  /** Where HTTP offers an operation, and the status of a success. */
  public record Route(HttpMethod method, String path, int status) {
    private static final Pattern PARAMETER = Pattern.compile("\\{(\\w+)}");

    public List<String> parameters() {
      return PARAMETER.matcher(path).results().map(found -> found.group(1)).toList();
    }
  }

  /** What the access check and the faces need to know about an operation. */
  public enum Trait {
    /** A repeat with the same idempotency key gets the first answer. */
    IDEMPOTENT,
    /** It is refused while the gateway's disk is full. */
    ADDS_WORK,
    /** The answer may take an hour, so the request is kept alive, and ends with its token. */
    WAITS,
    /** A worker may take minutes over it. HTTP offers its progress, and it ends with its token. */
    REPORTS_PROGRESS,
    /** A session's token may ask for it, about that session's children. */
    FOR_AGENTS,
    /** It helps in an outage of Kafka, so it takes a token that was good when that began. */
    DIAGNOSES,
    /**
     * The cluster's credentials need an admin, and with {@code personal} it is about the caller's
     * own.
     */
    HAS_PERSONAL_FORM,
    /** It was released ignoring fields that it does not know. New operations refuse them. */
    IGNORES_UNKNOWN_FIELDS
  }

  /** Does the work, on the event loop. It may throw what it would fail with. */
  @FunctionalInterface
  public interface Action<F, Q, R> {
    Future<R> run(F feature, Q request, Call call);
  }

  /** An action, and the class of the object that it works on. */
  public record Handler<F, Q, R>(Class<F> feature, Action<F, Q, R> action) {
    public Future<R> run(Object instance, Q request, Call call) {
      return action.run(feature.cast(instance), request, call);
    }
  }

  public Operation {
    if (right.concernsASession() && !AboutSession.class.isAssignableFrom(request)) {
      throw new IllegalArgumentException(name + " needs a request that is AboutSession");
    }
    if (route != null && !Records.jsonNames(request).containsAll(route.parameters())) {
      throw new IllegalArgumentException(name + " needs a field for each parameter of its path");
    }
  }

  public static <Q extends Record, R> Builder<Q, R> get(
      String name, String path, Class<Q> request, Class<R> reply) {
    return new Builder<>(name, new Route(HttpMethod.GET, path, 200), request, reply);
  }

  public static <Q extends Record, R> Builder<Q, R> post(
      String name, String path, Class<Q> request, Class<R> reply) {
    return new Builder<>(name, new Route(HttpMethod.POST, path, 200), request, reply);
  }

  public static <Q extends Record, R> Builder<Q, R> patch(
      String name, String path, Class<Q> request, Class<R> reply) {
    return new Builder<>(name, new Route(HttpMethod.PATCH, path, 200), request, reply);
  }

  public static <Q extends Record, R> Builder<Q, R> delete(
      String name, String path, Class<Q> request, Class<R> reply) {
    return new Builder<>(name, new Route(HttpMethod.DELETE, path, 200), request, reply);
  }

  /** An operation of a two-way connection, which has no route and no unary method. */
  public static <Q extends Record, R> Builder<Q, R> stream(
      String name, Class<Q> request, Class<R> reply) {
    return new Builder<>(name, null, request, reply).withoutRpc();
  }

  public boolean is(Trait trait) {
    return traits.contains(trait);
  }

  /** Whether the audit trail records that this request was carried out. */
  public boolean isAudited(Q asked) {
    return rightFor.apply(asked).isAudited() || !auditedFields.isEmpty();
  }

  public List<String> pathParameters() {
    return route == null ? List.of() : route.parameters();
  }

  @Override
  public String toString() {
    return name;
  }

  /** Collects a declaration. The summary and the right have no default. */
  public static final class Builder<Q extends Record, R> {
    private final String name;
    private final Class<Q> request;
    private final Class<R> reply;
    private @Nullable Route route;
    private @Nullable String rpc;
    private @Nullable String summary;
    private @Nullable Right right;
    private @Nullable Function<Q, Right> rightFor;
    private Set<Trait> traits = Set.of();
    private List<String> auditedFields = List.of();
    private List<String> mediaTypes = List.of();
    private Consumer<ObjectNode> adjust = json -> {};

    private Builder(String name, @Nullable Route route, Class<Q> request, Class<R> reply) {
      this.name = name;
      this.route = route;
      this.request = request;
      this.reply = reply;
      this.rpc = Character.toUpperCase(name.charAt(0)) + name.substring(1);
    }

    public Builder<Q, R> summary(String text) {
      summary = text;
      return this;
    }

    /** The HTTP status of a success, if it is not 200. */
    public Builder<Q, R> status(int code) {
      Route usual = requireNonNull(route);
      route = new Route(usual.method(), usual.path(), code);
      return this;
    }

    public Builder<Q, R> needs(Right least) {
      right = least;
      return this;
    }

    /** Some requests need the higher right instead. */
    public Builder<Q, R> needsWhen(Predicate<Q> condition, Right higher) {
      Right least = requireNonNull(right);
      rightFor = asked -> condition.test(asked) ? higher : least;
      return this;
    }

    public Builder<Q, R> traits(Trait... all) {
      traits = Set.of(all);
      return this;
    }

    /**
     * Puts it in the audit trail, with these fields of the request or reply. None may be secret.
     */
    public Builder<Q, R> auditing(String... fields) {
      auditedFields = List.of(fields);
      return this;
    }

    public Builder<Q, R> produces(String... types) {
      mediaTypes = List.of(types);
      return this;
    }

    public Builder<Q, R> adjusting(Consumer<ObjectNode> rewrite) {
      adjust = rewrite;
      return this;
    }

    /** The gRPC method, if it is not the operation's name with a capital. */
    public Builder<Q, R> rpc(String method) {
      rpc = method;
      return this;
    }

    public Builder<Q, R> withoutRpc() {
      rpc = null;
      return this;
    }

    public <F> Operation<Q, R> handledBy(Class<F> feature, Action<F, Q, R> action) {
      return build(new Handler<>(feature, action));
    }

    /** For what makes sense in one protocol alone, such as an upload or an upgrade. */
    public Operation<Q, R> servedByItsFace() {
      return withoutRpc().build(null);
    }

    private Operation<Q, R> build(@Nullable Handler<?, Q, R> handler) {
      Right least = requireNonNull(right, name + " needs a right");
      return new Operation<>(
          name,
          route,
          request,
          reply,
          requireNonNull(summary, name + " needs a summary"),
          rpc,
          least,
          rightFor != null ? rightFor : asked -> least,
          traits,
          auditedFields,
          mediaTypes,
          adjust,
          handler);
    }
  }
}
