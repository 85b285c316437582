package dev.drover.launcher.commands;

import com.google.zxing.WriterException;
import com.google.zxing.qrcode.decoder.ErrorCorrectionLevel;
import com.google.zxing.qrcode.encoder.ByteMatrix;
import com.google.zxing.qrcode.encoder.Encoder;
import dev.drover.launcher.chat.Terminals;
import dev.drover.launcher.server.PublicUrl;
import dev.drover.model.api.Pairing;
import java.net.URI;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/** Signs a browser in. */
@Command(
    name = "pair",
    description =
        "Print a link that signs one browser in to the dashboard, and its QR code for a phone.")
public final class PairCommand implements Callable<Integer> {
  /** Scanners need this much blank around a code. */
  private static final int MARGIN = 4;

  /** Whatever the terminal's own colours, a code must be dark on light. */
  private static final String BLACK_ON_WHITE = "\033[30;107m";

  private static final String RESET = "\033[0m";

  @Mixin private PublicUrl publicUrl = new PublicUrl();

  @Mixin private GatewayOptions gatewayOptions = new GatewayOptions();

  @Override
  public Integer call() throws WriterException {
    Optional<URI> given = publicUrl.given();
    Pairing pairing = gatewayOptions.startedClient().pair();
    URI link =
        URI.create(
            given.isEmpty() && pairing.url() != null
                ? pairing.url()
                : Pairing.link(
                    given.orElseGet(gatewayOptions::address).toString(), pairing.code()));
    if (String.valueOf(link.getHost()).matches("localhost|127\\..*|\\[::1]")) {
      System.err.println(
          "This link works only on this machine. For a phone, pass --public-url:"
              + " see docs/guides/dashboard.md.");
    } else {
      System.err.print(qrCode(link, Terminals.isInteractive()));
      if (link.getScheme().equals("http")) {
        System.err.println(
            "This URL has no TLS, so anyone on the network can read the sign-in, which is as good as a shell.");
      }
    }
    System.out.println(link);
    System.err.println(
        "It signs one browser in, within "
            + Duration.between(Instant.now(), pairing.expiresAt()).plusSeconds(30).toMinutes()
            + " minutes.");
    return 0;
  }

  /** Each line of text is two rows of the code. */
  private static String qrCode(URI link, boolean coloured) throws WriterException {
    ByteMatrix code = Encoder.encode(link.toString(), ErrorCorrectionLevel.L).getMatrix();
    StringBuilder text = new StringBuilder();
    for (int y = -MARGIN; y < code.getHeight() + MARGIN; y += 2) {
      text.append(coloured ? BLACK_ON_WHITE : "");
      for (int x = -MARGIN; x < code.getWidth() + MARGIN; x++) {
        text.append(" ▀▄█".charAt(moduleAt(code, x, y) + 2 * moduleAt(code, x, y + 1)));
      }
      text.append(coloured ? RESET : "").append('\n');
    }
    return text.toString();
  }

  private static int moduleAt(ByteMatrix code, int x, int y) {
    return x < 0 || y < 0 || x >= code.getWidth() || y >= code.getHeight() ? 0 : code.get(x, y);
  }
}
