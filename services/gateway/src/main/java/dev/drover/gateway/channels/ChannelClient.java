package dev.drover.gateway.channels;

import dev.drover.model.api.ChannelReply;

/** The client of one channel, as a face presents it. */
public interface ChannelClient {
  /** Nothing follows an {@link ChannelReply.Exit} or a {@link ChannelReply.Failed}. */
  void reply(ChannelReply reply);

  /**
   * Takes the next bytes.
   *
   * @param stream {@link ChannelReply#STDOUT} or {@link ChannelReply#STDERR}
   * @param taken to be run once the client has room for more
   */
  void output(byte stream, byte[] bytes, Runnable taken);

  /** The channel, which was full, takes input again. */
  void onRoom();
}
