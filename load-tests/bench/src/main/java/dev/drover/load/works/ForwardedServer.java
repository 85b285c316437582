package dev.drover.load.works;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.drover.client.SessionChannel;
import dev.drover.load.rig.Drover;
import dev.drover.load.rig.Gateway;
import dev.drover.load.rig.Lab;
import dev.drover.load.rig.Program;
import dev.drover.load.rig.Waits;
import dev.drover.model.SessionId;
import dev.drover.model.api.ChannelRequest;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.Socket;
import java.util.Arrays;
import java.util.Random;

/** A server of random bytes in a session's sandbox, behind {@code drover forward}. */
final class ForwardedServer {
  private static final int MEBIBYTE = 1 << 20;
  private static final int PATIENCE_MILLIS = 90_000;

  /** Takes a block on stdin. A client sends a line with a number, and gets that many copies. */
  private static final String SERVER =
      """
      cat >/tmp/block
      echo 'read n; yes /tmp/block | head -n $n | xargs cat' >/tmp/serve
      exec socat -b131072 TCP4-LISTEN:8000,bind=127.0.0.1,fork 'EXEC:sh /tmp/serve,nofork'
      """;

  final Program forward;
  private final int port;
  private final byte[] block = new byte[MEBIBYTE];

  /** Blocks until a download works. */
  ForwardedServer(Lab lab, Drover drover, Gateway gateway, SessionId session) {
    new Random(1).nextBytes(block);
    forward = drover.start("forward", "--url", gateway.url.toString(), session.value(), "0:8000");
    SessionChannel server =
        lab.own(gateway.client.open(session, new ChannelRequest.Exec(SERVER, null), why -> {}));
    server.write(block, 0, block.length);
    server.closeInput();
    port = Integer.parseInt(forward.awaitLine("http://localhost:").split(" ", -1)[0]);
    Waits.until("the server to listen", this::answers);
  }

  /** Blocks, checks every byte, and returns the speed in MB/s. */
  double download(int mebibytes) {
    return download(mebibytes, () -> {});
  }

  /** After the first MiB, it reads nothing while {@code pause} runs. */
  double download(int mebibytes, Runnable pause) {
    long began = System.nanoTime();
    try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), port)) {
      socket.setSoTimeout(PATIENCE_MILLIS);
      socket.getOutputStream().write((mebibytes + "\n").getBytes(UTF_8));
      InputStream in = socket.getInputStream();
      byte[] read = new byte[MEBIBYTE];
      for (int i = 0; i < mebibytes; i++) {
        if (in.readNBytes(read, 0, MEBIBYTE) < MEBIBYTE || !Arrays.equals(read, block)) {
          throw new IllegalStateException("MiB " + i + " of a download is missing or wrong.");
        }
        if (i == 0) {
          pause.run();
        }
      }
      return 1e3 * mebibytes * MEBIBYTE / (System.nanoTime() - began);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private boolean answers() {
    try {
      return download(1) > 0;
    } catch (UncheckedIOException refused) {
      return false;
    }
  }
}
