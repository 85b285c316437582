package dev.drover.modules.acp;

import dev.drover.model.session.Prompt;
import dev.drover.modules.Wire;

/** Brings an ACP driver to the point where a test begins. */
final class AcpWires {
  static final String OPENED = "'result':{'sessionId':'s'}";
  static final String ENDED = "'result':{'stopReason':'end_turn'}";

  private AcpWires() {}

  static Wire played(String recording) {
    return new Wire(AcpAgents.module("any"), AcpDriver::new, null, null, null)
        .play("acp/" + recording);
  }

  static Wire greeted(String agent, String conversation, String authMethods) {
    Wire wire = new Wire(AcpAgents.module("any"), AcpDriver::new, conversation, null, null);
    wire.driver.prompt(Prompt.of("go"));
    return wire.reply(
        "initialize",
        "'result':{'protocolVersion':1,'agentInfo':{'name':'%s'},'authMethods':[%s],'agentCapabilities':{'loadSession':true}}"
            .formatted(agent, authMethods));
  }

  static Wire inTurn(String agent) {
    return greeted(agent, null, "").reply("session/new", OPENED);
  }

  static String update(String fields) {
    return "{'method':'session/update','params':{'sessionId':'s','update':{" + fields + "}}}";
  }
}
