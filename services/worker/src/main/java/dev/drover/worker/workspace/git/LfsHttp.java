package dev.drover.worker.workspace.git;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Suppliers;
import com.google.common.base.Throwables;
import com.google.common.collect.Iterables;
import dev.drover.model.DroverException;
import dev.drover.model.Text;
import dev.drover.model.internal.ErrorCode;
import dev.drover.platform.disk.Disk;
import dev.drover.platform.network.Destination;
import dev.drover.worker.redact.Secrets;
import java.io.IOException;
import java.io.OutputStream;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.Base64;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.regex.Pattern;

/**
 * Sends the requests of one LFS transfer, each of them through the proxy. A login goes only to the
 * LFS server's own scheme, host and port, and only once that has asked for one. Thread-safe.
 */
final class LfsHttp {
  private static final int MAX_REDIRECTS = 5;
  private static final Set<Integer> REDIRECTS = Set.of(301, 302, 303, 307, 308);
  private static final String AUTHORIZATION = "Authorization";

  /** The client sets these itself. */
  private static final Pattern OWN_HEADER =
      Pattern.compile("(?i)connection|content-length|expect|host|upgrade|transfer-encoding");

  final URI endpoint;
  private final HttpClient client;
  final Git git;
  private final String endpointWithLogin;
  private final Supplier<Optional<String>> login = Suppliers.memoize(this::findLogin);
  private volatile boolean wantsLogin;

  /** {@code git} knows the login, if there is one. */
  LfsHttp(FetchProxy.Listening proxy, Git git, String endpoint) {
    this.client = proxy.newClient().get();
    this.git = git;
    this.endpointWithLogin = endpoint;
    this.endpoint = resolve(URI.create(""), Secrets.withoutLogins(endpoint));
  }

  /** Blocks. Writes the body of the successful answer to {@code out}, up to {@code maxBytes}. */
  void send(
      String method,
      String url,
      Map<String, String> headers,
      HttpRequest.BodyPublisher body,
      OutputStream out,
      long maxBytes) {
    URI first = resolve(endpoint, url);
    URI target = first;
    for (int sent = 0; sent <= MAX_REDIRECTS; sent++) {
      boolean signsIn = wantsLogin;
      HttpResponse<Void> response =
          exchange(
              target, method, headersFor(target, first, headers, signsIn), body, out, maxBytes);
      int status = response.statusCode();
      Optional<String> location = response.headers().firstValue("Location");
      if (status / 100 == 2) {
        return;
      } else if (status == 401 && !signsIn && isSameOrigin(target, endpoint)) {
        wantsLogin = true;
      } else if (REDIRECTS.contains(status) && location.isPresent()) {
        target = resolve(target, location.get());
      } else {
        throw failure(target, "answered " + status);
      }
    }
    throw failure(target, "redirects too often");
  }

  private Map<String, String> headersFor(
      URI target, URI first, Map<String, String> given, boolean signsIn) {
    Map<String, String> headers = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    headers.putAll(given);
    headers.keySet().removeIf(OWN_HEADER.asMatchPredicate());
    if (!isSameOrigin(target, first)) {
      headers.remove(AUTHORIZATION);
    }
    if (signsIn && isSameOrigin(target, endpoint)) {
      login.get().ifPresent(value -> headers.putIfAbsent(AUTHORIZATION, value));
    }
    return headers;
  }

  private HttpResponse<Void> exchange(
      URI target,
      String method,
      Map<String, String> headers,
      HttpRequest.BodyPublisher body,
      OutputStream out,
      long maxBytes) {
    try {
      HttpRequest.Builder request = HttpRequest.newBuilder(target).method(method, body);
      headers.forEach(request::header);
      return client.send(
          request.build(),
          head ->
              head.statusCode() / 100 == 2
                  ? HttpResponse.BodySubscribers.ofByteArrayConsumer(writer(target, out, maxBytes))
                  : HttpResponse.BodySubscribers.discarding());
    } catch (IOException e) {
      throw Iterables.getFirst(
          Iterables.filter(Throwables.getCausalChain(e), DroverException.class),
          failure(target, "could not be reached: " + Text.oneLine(e.toString(), 200)));
    } catch (IllegalArgumentException e) {
      // Its message would quote the header.
      throw failure(target, "is to be sent a header that is malformed");
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw CommandRunner.interrupted();
    }
  }

  private static Consumer<Optional<byte[]>> writer(URI target, OutputStream out, long maxBytes) {
    AtomicLong written = new AtomicLong();
    return piece -> {
      byte[] bytes = piece.orElse(new byte[0]);
      if (written.addAndGet(bytes.length) > maxBytes) {
        throw failure(target, "sent more than " + maxBytes + " bytes");
      }
      try {
        out.write(bytes);
      } catch (IOException e) {
        throw ErrorCode.DISK_ERROR.exception("Cannot store an LFS object: " + Disk.reason(e) + ".");
      }
    };
  }

  /** As git-lfs would: from a header in the settings, the URL, or a credential helper. */
  private Optional<String> findLogin() {
    return git.ask("config", "--get-urlmatch", "http.extraHeader", endpoint.toString())
        .filter(header -> header.matches("(?i)authorization:.*"))
        .map(header -> header.split(":", 2)[1].strip())
        .or(
            () ->
                git.withInput(("url=" + endpointWithLogin + "\n").getBytes(UTF_8))
                    .ask("credential", "fill")
                    .map(filled -> field(filled, "username=") + ":" + field(filled, "password="))
                    .map(
                        pair ->
                            "Basic " + Base64.getEncoder().encodeToString(pair.getBytes(UTF_8))));
  }

  private static String field(String lines, String start) {
    return lines
        .lines()
        .filter(line -> line.startsWith(start))
        .map(line -> line.substring(start.length()))
        .findFirst()
        .orElse("");
  }

  private static URI resolve(URI from, String url) {
    try {
      URI target = from.resolve(new URI(url));
      if (target.getHost() != null
          && Destination.of(target).isPresent()
          && ("https".equals(target.getScheme()) || !"https".equals(from.getScheme()))) {
        return target;
      }
    } catch (URISyntaxException malformed) {
      // Its message would quote the URL, whose query may be a login.
    }
    throw ErrorCode.GIT_FAILED.exception(
        "An LFS URL is malformed, is neither http nor https, or leads from https to http.");
  }

  private static boolean isSameOrigin(URI one, URI other) {
    return one.getScheme().equalsIgnoreCase(other.getScheme())
        && Destination.of(one).equals(Destination.of(other));
  }

  private static DroverException failure(URI target, String what) {
    return ErrorCode.GIT_FAILED.exception(
        "The LFS server at %s %s.".formatted(Destination.of(target).orElseThrow(), what));
  }
}
