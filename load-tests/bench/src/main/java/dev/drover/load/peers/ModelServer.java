package dev.drover.load.peers;

import dev.drover.load.rig.Lab;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpServerOptions;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.HttpServerResponse;
import io.vertx.core.net.PfxOptions;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A host over TLS on loopback. It streams a short reply as a model's API does, and serves large
 * downloads.
 *
 * @param address with its port
 */
public record ModelServer(String address) {
  public static final String CERTIFICATE = "server.pem";
  public static final String KEY = "sk-bench-0123456789abcdef";

  private static final Buffer PIECE = Buffer.buffer(randomBytes(64 * 1024));
  private static final String EVENT =
      "data: {\"choices\":[{\"delta\":{\"content\":\"Hello\"}}]}\n\n";
  private static final String LAST_EVENT =
      "data: {\"choices\":[],\"usage\":{\"prompt_tokens\":9,\"completion_tokens\":1}}\n\n";

  /** One for each loopback address, with one certificate. */
  public static List<ModelServer> start(Lab lab, String... addresses) {
    lab.shell(
        """
        "$1" -genkeypair -keyalg EC -alias bench -dname CN=bench -ext "san=$2" -storepass password -keystore server.p12
        "$1" -exportcert -rfc -alias bench -storepass password -keystore server.p12 -file "$3"
        """,
        Path.of(System.getProperty("java.home"), "bin", "keytool"),
        Stream.of(addresses).map(address -> "ip:" + address).collect(Collectors.joining(",")),
        CERTIFICATE);
    HttpServerOptions options =
        new HttpServerOptions()
            .setSsl(true)
            .setUseAlpn(false)
            .setKeyCertOptions(
                new PfxOptions()
                    .setPath(lab.path("server.p12").toString())
                    .setPassword("password"));
    return Stream.of(addresses)
        .map(
            address ->
                new ModelServer(
                    address
                        + ":"
                        + lab.vertx()
                            .createHttpServer(options)
                            .requestHandler(ModelServer::answer)
                            .listen(0, address)
                            .await()
                            .actualPort()))
        .toList();
  }

  /** It needs the {@link #KEY}. */
  public String streamUrl() {
    return "https://" + address + "/v1/chat/completions";
  }

  public String downloadUrl(int mebibytes) {
    return "https://" + address + "/download?pieces=" + mebibytes * 16;
  }

  private static void answer(HttpServerRequest request) {
    HttpServerResponse response = request.response();
    if (request.path().equals("/download")) {
      long pieces = Long.parseLong(request.getParam("pieces"));
      sendPieces(
          response.putHeader("Content-Length", String.valueOf(pieces * PIECE.length())), pieces);
    } else if (KEY.equals(request.getHeader("x-api-key"))) {
      request
          .end()
          .onSuccess(
              read ->
                  response
                      .setChunked(true)
                      .putHeader("Content-Type", "text/event-stream")
                      .write(EVENT)
                      .onSuccess(sent -> response.end(LAST_EVENT)));
    } else {
      response.setStatusCode(401).end();
    }
  }

  private static void sendPieces(HttpServerResponse response, long pieces) {
    response.drainHandler(null);
    for (long left = pieces; left > 0; left--) {
      if (response.writeQueueFull()) {
        long rest = left;
        response.drainHandler(room -> sendPieces(response, rest));
        return;
      }
      response.write(PIECE);
    }
    response.end();
  }

  private static byte[] randomBytes(int count) {
    byte[] bytes = new byte[count];
    new Random(1).nextBytes(bytes);
    return bytes;
  }
}
