package dev.drover.launcher.rig;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.standardwebhooks.Webhook;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.drover.model.SessionId;
import dev.drover.model.json.Json;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.http.HttpHeaders;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** Receives webhooks, on loopback. */
public final class Endpoint implements AutoCloseable {
  /** As a status: take the request, and never answer. */
  public static final int SILENCE = 0;

  public record Message(HttpHeaders headers, String body, int answered) {
    public String id() {
      return headers.firstValue("webhook-id").orElseThrow();
    }

    public JsonNode json() {
      return Json.parseObject(body.getBytes(UTF_8));
    }

    public String text(String pointer) {
      return json().at(pointer).asText();
    }

    /** With the Standard Webhooks library. */
    public Message verified(String secret) throws Exception {
      new Webhook(secret).verify(body, headers);
      return this;
    }
  }

  public final List<Message> received = new CopyOnWriteArrayList<>();
  private final HttpServer server;
  private volatile int status = 204;

  public Endpoint() throws IOException {
    server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext("/", this::take);
    server.start();
  }

  public String url() {
    return "http://127.0.0.1:" + server.getAddress().getPort() + "/hook";
  }

  public Endpoint answer(int next) {
    status = next;
    return this;
  }

  public List<Message> about(SessionId session) {
    return received.stream()
        .filter(each -> each.text("/data/session").equals(session.value()))
        .toList();
  }

  /** The first messages about the session. */
  public List<Message> await(int count, SessionId session) {
    Eventually.holds(received::toString, () -> about(session).size() >= count);
    return about(session).subList(0, count);
  }

  @Override
  public void close() {
    server.stop(0);
  }

  private void take(HttpExchange exchange) throws IOException {
    int answer = status;
    String body = new String(exchange.getRequestBody().readAllBytes(), UTF_8);
    received.add(
        new Message(
            HttpHeaders.of(exchange.getRequestHeaders(), (name, value) -> true), body, answer));
    if (answer != SILENCE) {
      exchange.getResponseHeaders().add("Location", url());
      exchange.sendResponseHeaders(answer, -1);
      exchange.close();
    }
  }
}
