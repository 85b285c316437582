package dev.drover.agent;

import java.util.Locale;

/** Something that an agent promises to do. The conformance kit checks each. */
public enum Feature {
  /** Each prompt is a turn with an end. Without this, prompts are lines of input. */
  TURNS,
  /** It asks before it uses a tool. */
  APPROVALS,
  /** A new process goes on with an earlier conversation. */
  RESUME,
  /** A prompt can join the running turn. */
  STEER,
  /** A prompt can carry images. */
  IMAGES,
  /** A session may choose its model. */
  MODELS,
  /** A session may choose its mode. */
  MODES,
  /** A session may choose its level of reasoning. */
  REASONING,
  /** It connects to the MCP servers of its descriptor. */
  MCP,
  /** It counts its tokens. */
  USAGE,
  /** It reports them after each call of its model, so that a budget can end a turn. */
  METERING;

  /** The name in the API and in configuration. */
  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
