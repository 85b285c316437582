"""A private copy of a Drover build, which later builds do not disturb."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

RULES = Path("shared-model/src/main/java/dev/drover/model/session/Rules.java")
FENCE = re.compile(r"boolean ownsSession =[^;]+;")


def jdk(tool: str) -> str:
    home = os.environ.get("JAVA_HOME")
    return f"{home}/bin/{tool}" if home else tool


def build(checkout: Path) -> Path:
    subprocess.run([checkout / "drover", "--version"], check=True, stdout=sys.stderr)
    return checkout / "target/installs/current"


class Install:
    def __init__(self, original: Path, home: Path) -> None:
        shutil.copytree(
            original.resolve(), home, ignore=shutil.ignore_patterns("*.jsa")
        )
        self.home = home
        self._jar = home / "drover.jar"
        self._archive = f"-XX:SharedArchiveFile={home}/classes.jsa"

    def java(self, main: str, *arguments: str) -> list[str]:
        """The command for a JVM that is small enough for seven to share two cores."""
        return [
            *(jdk("java"), "-Xmx384m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1"),
            *("-XX:+ExitOnOutOfMemoryError", "-XX:-UsePerfData", self._archive),
            *("-Xlog:disable", "--enable-native-access=ALL-UNNAMED"),
            *("-cp", str(self._jar), main, *arguments),
        ]

    def drover(self, *arguments: str) -> list[str]:
        return self.java("dev.drover.launcher.Main", *arguments)

    def remove_fence(self, checkout: Path) -> None:
        """Makes the fold take any writer, of any epoch, for the session's owner."""
        original = (checkout / RULES).read_text()
        patched, count = FENCE.subn("boolean ownsSession = true;", original)
        if count != 1:
            sys.exit(f"The fence is not in {RULES}. Correct FENCE in {__file__}.")
        source, classes = self.home / RULES.name, self.home / "patched"
        source.write_text(patched)
        [model] = self.home.glob("lib/shared-model-*.jar")
        javac = [jdk("javac"), "-proc:none", "-cp", f"{self.home}/lib/*"]
        subprocess.run([*javac, "-d", classes, source], check=True)
        subprocess.run([jdk("jar"), "-uf", model, "-C", classes, "."], check=True)

    def archive_classes(self) -> None:
        """Halves each restart. The original's archive fits only the original's jars."""
        if classes := next(self.home.glob("class-archives/*/classes.txt"), None):
            dump = ["-Xshare:dump", f"-XX:SharedClassListFile={classes}", self._archive]
            command = ["nice", jdk("java"), *dump, "-cp", str(self._jar)]
            subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
