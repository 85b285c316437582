package dev.drover.gateway.imports;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.drover.model.event.Blob;
import dev.drover.model.json.Json;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.zip.Deflater;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;

/** Archives to import. Their JSON has single quotes. */
public final class Archives {
  public static final String CONVERSATION = "e7876862-022c-408f-9a51-1561d26ca281";

  private Archives() {}

  /** A manifest's {@code turns}, a minute apart. */
  public static String turns(int count) {
    return IntStream.rangeClosed(1, count)
        .mapToObj(
            n ->
                "{'prompt':'Ask %1$d','startedAt':'%2$s','endedAt':'%2$s','status':'succeeded','steps':[{'kind':'tool','tool':'Bash','title':'ls','text':'heron','status':'succeeded'},{'kind':'message','text':'Answer %1$d'}]}"
                    .formatted(n, Instant.EPOCH.plusSeconds(60L * n)))
        .collect(Collectors.joining(",", "'turns':[", "]"));
  }

  /** The same bytes every time. Each of the entries holds its own name. */
  public static byte[] of(String members, String... entries) {
    return ofManifest("{'v':1,'directory':'/home/ann/app'," + members + "}", entries);
  }

  static byte[] ofManifest(String json, String... entries) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (ZipOutputStream zip = new ZipOutputStream(bytes)) {
      add(zip, "import.json", json.replace('\'', '"'));
      for (String entry : entries) {
        add(zip, entry, entry);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return bytes.toByteArray();
  }

  /** With one memory file, which is a single line of that many bytes. */
  static byte[] withLine(String memory, int length) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (ZipOutputStream zip = new ZipOutputStream(bytes)) {
      String json = "{'v':1,'directory':'/app',%s,'memory':['%s']}".formatted(turns(1), memory);
      add(zip, "import.json", json.replace('\'', '"'));
      zip.setLevel(Deflater.BEST_SPEED);
      zip.putNextEntry(new ZipEntry("memory/" + memory));
      byte[] piece = new byte[1 << 16];
      for (int left = length; left > 0; left -= piece.length) {
        zip.write(piece, 0, Math.min(left, piece.length));
      }
    }
    return bytes.toByteArray();
  }

  /** The members of a request that name the conversation and this upload. */
  public static String naming(Blob upload) {
    return "'conversation':'%s','archive':%s"
        .formatted(CONVERSATION, Json.text(upload).replace('"', '\''));
  }

  private static void add(ZipOutputStream zip, String name, String text) throws IOException {
    ZipEntry entry = new ZipEntry(name);
    entry.setTime(0);
    zip.putNextEntry(entry);
    zip.write(text.getBytes(UTF_8));
  }
}
