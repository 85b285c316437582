package dev.drover.platform.disk;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.net.URI;
import java.net.URLDecoder;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HexFormat;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Carries file names, which are bytes, in strings. A name in UTF-8 is its text. In any other name,
 * each byte past ASCII becomes a NUL and two hex digits, as no name can hold a NUL.
 *
 * <p>The JDK gives and takes a path's own bytes only in a URI, so all but ASCII goes through one.
 */
public final class FileNames {
  private static final Pattern ESCAPE = Pattern.compile("\0(..)");
  private static final Pattern HIGH_BYTE = Pattern.compile("[\\x80-\\xff]");
  private static final Path ROOT = Path.of("/");

  private FileNames() {}

  /** The string for a name, or for a path of names with slashes between them. */
  public static String decode(byte[] path) {
    String text = new String(path, UTF_8);
    return text.indexOf('\uFFFD') < 0
        ? text
        : Stream.of(new String(path, ISO_8859_1).split("/", -1))
            .map(FileNames::decodeName)
            .collect(Collectors.joining("/"));
  }

  public static byte[] encode(String path) {
    return ESCAPE
        .matcher(new String(path.getBytes(UTF_8), ISO_8859_1))
        .replaceAll(
            escape ->
                Matcher.quoteReplacement(
                    Character.toString(HexFormat.fromHexDigits(escape.group(1)))))
        .getBytes(ISO_8859_1);
  }

  /** The fields of a program's output, each of which ends in a NUL. */
  public static List<String> split(byte[] output) {
    List<String> fields = new ArrayList<>();
    for (int start = 0, end = 0; end < output.length; end++) {
      if (output[end] == 0) {
        fields.add(decode(Arrays.copyOfRange(output, start, end)));
        start = end + 1;
      }
    }
    return fields;
  }

  /** The reverse of {@link #split}. */
  public static byte[] join(Collection<String> fields) {
    ByteArrayOutputStream joined = new ByteArrayOutputStream();
    for (String field : fields) {
      joined.writeBytes(encode(field));
      joined.write(0);
    }
    return joined.toByteArray();
  }

  /** For people: a byte that is no text reads {@code \xe9}. */
  public static String display(String path) {
    return path.replace("\0", "\\x");
  }

  public static String of(Path path) {
    String text = path.toString();
    if (isPlain(text)) {
      return text;
    }
    String uri = ROOT.resolve(path).toUri().getRawPath();
    // The URI of a directory ends in a slash, whether or not its path does.
    String exact =
        uri.replaceFirst("/+$", text.endsWith("/") ? "/" : "").substring(path.isAbsolute() ? 0 : 1);
    return decode(URLDecoder.decode(exact.replace("+", "%2B"), ISO_8859_1).getBytes(ISO_8859_1));
  }

  /** The reverse of {@link #of}. It keeps a slash at the end, but makes two in a row one. */
  public static Path toPath(String path) {
    if (isPlain(path) && !path.endsWith("/")) {
      return Path.of(path);
    }
    Path absolute =
        Path.of(URI.create("file:///" + HexFormat.of().withPrefix("%").formatHex(encode(path))));
    return path.startsWith("/") ? absolute : absolute.subpath(0, absolute.getNameCount());
  }

  public static Path resolve(Path directory, String path) {
    return directory.resolve(toPath(path));
  }

  private static String decodeName(String latin1) {
    byte[] bytes = latin1.getBytes(ISO_8859_1);
    String text = new String(bytes, UTF_8);
    return Arrays.equals(text.getBytes(UTF_8), bytes)
        ? text
        : HIGH_BYTE
            .matcher(latin1)
            .replaceAll(high -> "\0" + Integer.toHexString(high.group().charAt(0)));
  }

  private static boolean isPlain(String text) {
    return text.chars().allMatch(letter -> letter > 0 && letter < 0x80);
  }
}
