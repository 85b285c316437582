package dev.drover.worker.redact;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.drover.model.Ids;
import dev.drover.model.json.Json;
import java.io.InputStream;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.IntStream;

/** Values that must not leave the worker. Immutable. */
public final class Secrets {
  public static final Secrets NONE = new Secrets(Map.of(), Set.of());

  private static final String REDACTED = "[redacted]";

  /** Anything shorter turns up in ordinary text. */
  private static final int SHORTEST = 8;

  private static final int SHORTEST_LINE = 16;

  /** The name of each form in which a secret may appear, longest form first. */
  private final Map<String, String> forms =
      new TreeMap<>(Comparator.comparingInt(String::length).reversed().thenComparing(form -> form));

  /** The forms that are masked and never unmasked. */
  private final Set<String> withheld;

  private Secrets(Map<String, String> forms, Set<String> withheld) {
    this.forms.putAll(forms);
    this.withheld = withheld;
  }

  /** From values by their names. Each counts as it is, as JSON spells it, and line by line. */
  public static Secrets of(Map<String, String> values) {
    Map<String, String> forms = new HashMap<>();
    new TreeMap<>(values)
        .forEach(
            (name, raw) -> {
              String value = raw.strip();
              if (value.length() >= SHORTEST) {
                String quoted = Json.text(value);
                List<String> lines = value.lines().map(String::strip).toList();
                forms.putIfAbsent(value, name);
                forms.putIfAbsent(quoted.substring(1, quoted.length() - 1), name + " in JSON");
                IntStream.range(0, lines.size())
                    .filter(i -> lines.get(i).length() >= SHORTEST_LINE)
                    .forEach(i -> forms.putIfAbsent(lines.get(i), name + " line " + i));
              }
            });
    return new Secrets(forms, Set.of());
  }

  /**
   * The same secrets, of which these values are never unmasked. Anyone can work out a mask, so an
   * agent could otherwise write one to a file and find the secret there after a restore.
   */
  public Secrets withholding(Collection<String> values) {
    Set<String> all = new HashSet<>(withheld);
    values.forEach(value -> all.addAll(of(Map.of("", value)).forms.keySet()));
    return new Secrets(forms, all);
  }

  /** The text without the user and password of any URL in it, which need not be a known secret. */
  public static String withoutLogins(String text) {
    return text.replaceAll("//[^/@\\s]*@", "//");
  }

  public Secrets and(Secrets more) {
    Map<String, String> both = new HashMap<>(forms);
    both.putAll(more.forms);
    Set<String> all = new HashSet<>(withheld);
    all.addAll(more.withheld);
    return new Secrets(both, all);
  }

  public boolean isEmpty() {
    return forms.isEmpty();
  }

  public String redact(String text) {
    String clean = text;
    for (String form : forms.keySet()) {
      clean = clean.replace(form, REDACTED);
    }
    return clean;
  }

  /** Redacts every string, and every field's name. */
  public JsonNode redact(JsonNode node) {
    JsonNode clean = node;
    if (node.isTextual()) {
      clean = TextNode.valueOf(redact(node.asText()));
    } else if (node.isArray()) {
      clean = Json.mapper().createArrayNode().addAll(node.valueStream().map(this::redact).toList());
    } else if (node.isObject()) {
      ObjectNode object = Json.object();
      node.properties()
          .forEach(field -> object.set(redact(field.getKey()), redact(field.getValue())));
      clean = object;
    }
    return clean;
  }

  /**
   * Replaces each secret with a mask of the same length, which is made from its name alone. So a
   * file keeps its structure, and a worker that has the secret can {@link #unmask} it.
   */
  public InputStream mask(InputStream bytes) {
    return isEmpty() ? bytes : new ReplacingInputStream(bytes, replacements(true));
  }

  public byte[] mask(byte[] bytes) {
    return isEmpty()
        ? bytes
        : ReplacingInputStream.replace(new String(bytes, ISO_8859_1), replacements(true))
            .getBytes(ISO_8859_1);
  }

  public InputStream unmask(InputStream bytes) {
    Map<String, String> replacements = replacements(false);
    return replacements.isEmpty() ? bytes : new ReplacingInputStream(bytes, replacements);
  }

  /** How many chars at the end of the text may be the beginning of a secret. */
  int unfinished(String text) {
    int longest = 0;
    for (String form : forms.keySet()) {
      for (int length = Math.min(form.length() - 1, text.length()); length > longest; length--) {
        if (text.regionMatches(text.length() - length, form, 0, length)) {
          longest = length;
        }
      }
    }
    return longest;
  }

  /** In Latin-1, where each char is one byte. */
  private Map<String, String> replacements(boolean masking) {
    Map<String, String> replacements = new LinkedHashMap<>();
    forms.forEach(
        (form, name) -> {
          String secret = new String(form.getBytes(UTF_8), ISO_8859_1);
          String mask = maskOf(name, secret.length());
          if (masking) {
            replacements.put(secret, mask);
          } else if (!withheld.contains(form)) {
            replacements.put(mask, secret);
          }
        });
    return replacements;
  }

  private static String maskOf(String name, int length) {
    String unique = Ids.digest(name, String.valueOf(length));
    return ((length < 2 * SHORTEST ? "~R" : "REDACTED") + unique + "x".repeat(length))
        .substring(0, length);
  }
}
