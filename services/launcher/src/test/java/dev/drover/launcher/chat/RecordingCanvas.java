package dev.drover.launcher.chat;

import java.util.ArrayList;
import java.util.List;
import org.jline.utils.AttributedString;

/** Keeps what a terminal of 60 columns would show above the input line. */
final class RecordingCanvas implements LiveScreen.Canvas {
  final List<String> printed = new ArrayList<>();
  List<String> open = List.of();

  @Override
  public int width() {
    return 60;
  }

  @Override
  public void draw(List<AttributedString> finished, List<AttributedString> stillOpen) {
    finished.forEach(row -> printed.add(row.toString()));
    open = stillOpen.stream().map(AttributedString::toString).toList();
  }
}
