package dev.drover.launcher.forward;

import dev.drover.gateway.face.http.OidcRoutes;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;

/**
 * Overwrites the cookie of a single sign-on in a browser's requests. Cookies ignore ports, so a
 * browser sends that of a dashboard on this machine to a forwarded port too. No byte is held back,
 * and no length changes.
 */
final class SignInCookieMask extends FilterInputStream {
  private static final String HEADER = "\ncookie:";
  private static final String NAME = OidcRoutes.COOKIE + "=";

  /** How much of each has been seen. Neither repeats its first character. */
  private int header;

  private int name;

  SignInCookieMask(InputStream requests) {
    super(requests);
  }

  @Override
  public int read() throws IOException {
    int next = in.read();
    return next < 0 ? next : pass(next);
  }

  @Override
  public int read(byte[] bytes, int offset, int length) throws IOException {
    int count = in.read(bytes, offset, length);
    for (int i = offset; i < offset + count; i++) {
      bytes[i] = (byte) pass(Byte.toUnsignedInt(bytes[i]));
    }
    return count;
  }

  private int pass(int next) {
    if (next == '\n') {
      header = 1;
      name = 0;
    } else if (header < HEADER.length()) {
      header = header > 0 && Character.toLowerCase(next) == HEADER.charAt(header) ? header + 1 : 0;
    } else if (name < NAME.length()) {
      name = next == NAME.charAt(name) ? name + 1 : next == NAME.charAt(0) ? 1 : 0;
    } else if (next == ';' || next == '\r') {
      name = 0;
    } else {
      return '*';
    }
    return next;
  }
}
