package dev.drover.launcher.batch;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.drover.model.DroverException;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Turns the gateway's names for a batch's entries, such as {@code repos[3]}, into the user's. */
final class Places {
  private static final Pattern ENTRY = Pattern.compile("\\b(repos|items|agents)\\[(\\d{1,9})]");

  private final Map<String, List<String>> byList;

  Places(List<Listed<String>> repos, List<Listed<ObjectNode>> items, List<String> agents) {
    byList =
        Map.of(
            "repos", repos.stream().map(Listed::place).toList(),
            "items", items.stream().map(Listed::place).toList(),
            "agents", agents.stream().map(agent -> "--agents " + agent).toList());
  }

  DroverException in(DroverException refusal) {
    String message =
        ENTRY
            .matcher(withFlags(String.valueOf(refusal.getMessage())))
            .replaceAll(entry -> Matcher.quoteReplacement(placeOf(entry)));
    return new DroverException(refusal.code(), message, refusal);
  }

  /** What all tasks share came from flags, and has no place. */
  private static String withFlags(String message) {
    return message
        .replaceFirst("^task: ", "")
        .replaceAll("'publish\\.(branch|message)'", "--$1")
        .replace("'publish.pullRequest.title'", "--pr-title")
        .replaceAll("'publish\\.pullRequest\\.(body|base)'", "--$1");
  }

  private String placeOf(MatchResult entry) {
    List<String> places = byList.getOrDefault(entry.group(1), List.of());
    int index = Integer.parseInt(entry.group(2));
    return index < places.size() ? places.get(index) : entry.group();
  }
}
