package dev.drover.example.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.drover.client.DroverClient;
import dev.drover.client.EventFeed;
import dev.drover.model.DroverException;
import dev.drover.model.SessionId;
import dev.drover.model.Text;
import dev.drover.model.api.Answer;
import dev.drover.model.api.NewSession;
import dev.drover.model.event.Payload;
import dev.drover.model.event.Payload.InteractionRequested;
import dev.drover.model.event.Payload.MessageCompleted;
import dev.drover.model.event.Payload.TurnCompleted;
import dev.drover.model.event.TurnStatus;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.URI;

/**
 * Runs one turn in a scratch directory, prints the agent's messages, and asks its approvals on
 * stdin. The client repeats writes and resumes the feed, so a gateway may restart at any point.
 *
 * <pre>java -jar examples/client/target/client.jar demo hello</pre>
 */
public final class Turn {
  private Turn() {}

  public static void main(String[] arguments) throws IOException {
    String url = System.getenv().getOrDefault("DROVER_URL", "http://127.0.0.1:5243");
    String token = System.getenv("DROVER_TOKEN");
    if (arguments.length != 2 || token == null) {
      System.err.println("Set DROVER_TOKEN, and give an agent and a prompt.");
      System.exit(2);
      return;
    }
    try {
      DroverClient drover = DroverClient.connect(URI.create(url), token);
      SessionId session = drover.create(NewSession.of(arguments[0]).withPrompt(arguments[1])).id();
      TurnCompleted end = follow(drover, session);
      drover.stop(session);
      System.out.println(end.error() == null ? end.status() : end.error().message());
      System.exit(end.status() == TurnStatus.SUCCEEDED ? 0 : 1);
    } catch (DroverException e) {
      System.err.println(e.getMessage());
      System.exit(1);
    }
  }

  private static TurnCompleted follow(DroverClient drover, SessionId session) throws IOException {
    BufferedReader stdin = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    try (EventFeed feed = drover.follow(session, 0)) {
      for (var next = feed.next(); next.isPresent(); next = feed.next()) {
        Payload data = drover.wholeData(next.get().event());
        if (data instanceof MessageCompleted message) {
          System.out.println(Text.printable(message.text()));
        } else if (data instanceof InteractionRequested asked && asked.questions().isEmpty()) {
          System.out.println("Allow " + Text.printable(asked.title()) + "? [y/N]");
          String reply = requireNonNullElse(stdin.readLine(), "no");
          drover.answer(session, asked.id(), Answer.inWords(reply));
        } else if (data instanceof InteractionRequested question) {
          drover.answer(session, question.id(), Answer.deny("Decide this yourself."));
        } else if (data instanceof TurnCompleted end && !end.continues()) {
          return end;
        }
      }
    }
    return TurnCompleted.interrupted();
  }
}
