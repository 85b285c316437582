package dev.drover.platform.settings;

/** Says that a topic which is made on its first use exists, so that every gateway follows it. */
public record StoredTopic(int v, String name) implements Setting {
  static final String KIND = "topic/";

  @Override
  public String key() {
    return KIND + name;
  }
}
