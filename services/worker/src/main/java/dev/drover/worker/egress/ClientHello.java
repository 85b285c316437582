package dev.drover.worker.egress;

import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.embedded.EmbeddedChannel;
import io.netty.handler.ssl.AbstractSniHandler;
import io.netty.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/** Reads the server's name from the start of a TLS handshake, with Netty's parser. */
final class ClientHello extends AbstractSniHandler<String> {
  /** The first byte of a TLS record that belongs to a handshake. */
  static final byte HANDSHAKE = 22;

  private Greeting found = new Greeting.Unfinished();

  private ClientHello() {
    super(Greeting.MAX_BYTES, 0);
  }

  static Greeting read(byte[] first) {
    ClientHello reader = new ClientHello();
    EmbeddedChannel channel = new EmbeddedChannel(reader);
    try {
      channel.writeInbound(Unpooled.wrappedBuffer(first));
      return reader.found;
    } finally {
      channel.finishAndReleaseAll();
    }
  }

  @Override
  protected Future<String> lookup(ChannelHandlerContext context, @Nullable String serverName) {
    found = new Greeting.Tls(serverName);
    return context.executor().newSucceededFuture("");
  }

  @Override
  protected void onLookupComplete(
      ChannelHandlerContext context, @Nullable String serverName, Future<String> done) {
    // The handshake is the server's to answer.
  }

  @Override
  public void exceptionCaught(ChannelHandlerContext context, Throwable malformed) {
    found = new Greeting.Tls(null);
  }
}
