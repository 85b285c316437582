package dev.drover.platform.disk;

import java.nio.file.FileSystems;
import java.nio.file.Path;
import java.nio.file.PathMatcher;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.regex.PatternSyntaxException;

/**
 * A glob over the paths in a workspace, read much as a line of {@code .gitignore} is. One with no
 * slash before its end matches at any depth, and one that matches a directory covers all that is in
 * it.
 */
public final class PathGlob {
  private static final String ANY_DEPTH = "**";

  /** Each one more multiplies the time that a long name can take to match. */
  private static final int MAX_STARS_IN_A_NAME = 4;

  /** What a glob says of a path. */
  public enum Match {
    YES,
    /** No, but it may match a path below this one. */
    BELOW,
    NO
  }

  private record Segment(PathMatcher name, boolean anyDepth) {}

  private final List<Segment> segments;

  private PathGlob(List<Segment> segments) {
    this.segments = segments;
  }

  /** Throws an {@link IllegalArgumentException}, whose message completes "The glob …". */
  public static PathGlob of(String glob) {
    List<String> names = new ArrayList<>(List.of(glob.split("/")));
    if (glob.isBlank() || !glob.equals(glob.strip())) {
      throw new IllegalArgumentException("is empty, or begins or ends with white space");
    }
    if (glob.startsWith("/") || names.contains("..")) {
      throw new IllegalArgumentException("must be relative to the workspace, and stay inside it");
    }
    if (glob.startsWith("!")) {
      throw new IllegalArgumentException("begins with '!', but a glob cannot make an exception");
    }
    if (names.size() == 1) {
      names.add(0, ANY_DEPTH);
    }
    names.removeIf(name -> name.isEmpty() || name.equals("."));
    return new PathGlob(
        names.stream().map(name -> new Segment(matcherOf(name), name.equals(ANY_DEPTH))).toList());
  }

  /** {@code path} is relative to the workspace. */
  public Match match(Path path) {
    BitSet next = new BitSet();
    next.set(0);
    for (Path name : path) {
      next = after(name, next);
      if (next.get(segments.size())) {
        return Match.YES;
      }
    }
    return next.isEmpty() ? Match.NO : Match.BELOW;
  }

  /** The segments that can come after this name, given those that it could meet. */
  private BitSet after(Path name, BitSet open) {
    BitSet next = new BitSet();
    boolean skipped = false;
    for (int i = 0; i < segments.size(); i++) {
      Segment segment = segments.get(i);
      boolean reached = open.get(i) || skipped;
      skipped = reached && segment.anyDepth();
      if (skipped) {
        next.set(i);
      }
      if (reached && segment.name().matches(name)) {
        next.set(i + 1);
      }
    }
    return next;
  }

  private static PathMatcher matcherOf(String name) {
    String single = name.replaceAll("\\*+", "*");
    if (single.chars().filter(letter -> letter == '*').count() > MAX_STARS_IN_A_NAME) {
      throw new IllegalArgumentException(
          "has more than " + MAX_STARS_IN_A_NAME + " stars in one name");
    }
    try {
      return FileSystems.getDefault().getPathMatcher("glob:" + single);
    } catch (PatternSyntaxException e) {
      throw new IllegalArgumentException("cannot be read: " + e.getDescription(), e);
    }
  }
}
