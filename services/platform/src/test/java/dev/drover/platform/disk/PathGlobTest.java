package dev.drover.platform.disk;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PathGlobTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      tests/**        | tests/a/b.py      | YES
      tests/**        | tests             | BELOW
      tests/**        | src/tests/a.py    | NO
      tests           | src/tests/a.py    | YES
      tests/          | tests/a.py        | YES
      ./tests         | src/tests         | NO
      ./tests         | tests/.hidden     | YES
      *.test.js       | a.test.js         | YES
      **/*_test.go    | a_test.go         | YES
      **/*_test.go    | x/y/a_test.go     | YES
      **/*_test.go    | x/y/a.go          | BELOW
      src/*.c         | src/x/a.c         | NO
      a/**/b/*.{c,h}  | a/b/x.h           | YES
      a/**/b/*.{c,h}  | a/b/b/x.h         | YES
      .               | any               | YES
      """)
  void aGlobIsReadAsInGitignore(String glob, String path, PathGlob.Match expected) {
    assertThat(PathGlob.of(glob).match(Path.of(path))).isEqualTo(expected);
  }
}
