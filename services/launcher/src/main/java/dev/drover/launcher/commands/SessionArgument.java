package dev.drover.launcher.commands;

import dev.drover.client.DroverClient;
import dev.drover.client.SessionChannel;
import dev.drover.launcher.shell.WaitNotices;
import dev.drover.model.SessionId;
import dev.drover.model.api.ChannelRequest;
import dev.drover.model.api.SessionView;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** A command's first argument, and the server that it is on. */
final class SessionArgument {
  @Mixin GatewayOptions gatewayOptions = new GatewayOptions();

  @Parameters(
      index = "0",
      paramLabel = "ID",
      description = "The session's id, or a unique start of it.")
  private String text = "";

  DroverClient client() {
    return gatewayOptions.client();
  }

  String text() {
    return text;
  }

  SessionId id() {
    return gatewayOptions.session(text);
  }

  /** Says on stderr what it waits for. */
  SessionChannel open(ChannelRequest.Opening request) {
    try (WaitNotices notices = new WaitNotices()) {
      return client().open(id(), request, notices);
    }
  }

  SessionView view() {
    return client().session(id());
  }
}
