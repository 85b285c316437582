"""Builds the Dockerfile, on stand-ins that bear the names of the images that the files use."""

import os
import re
import shutil
import tempfile
from pathlib import Path

import files
from files import ROOT, SECRETS, require

from engine.podman import Podman, run

IMAGE = "drover"
DEBIAN = "localhost/stand-in-debian"
LOCAL_AUTHORITIES = Path("usr/local/share/ca-certificates")
MAVEN_REPOSITORY = Path(
    f"~{os.environ.get('SUDO_USER', '')}/.m2/repository"
).expanduser()


def stand_in_names() -> dict[str, str]:
    """Each image that the files name, by the target that stands in for it."""
    dockerfile = (ROOT / "Dockerfile").read_text()
    names = re.findall(r"^FROM (?:--\S+ )?(\S+:\S+)", dockerfile, re.MULTILINE)
    services = files.compose(ROOT, dict.fromkeys(SECRETS, "unused"))["services"]
    names += [service["image"] for service in services.values() if "image" in service]
    return {name.split(":")[0].split("/")[-1]: name for name in names}


def version(image: str) -> str:
    return re.search(r":([\d.]+)", image)[1]


def build(podman: Podman, *arguments: object) -> None:
    options = ["--format=docker", "--layers"]
    if MAVEN_REPOSITORY.exists():
        options.append(f"--volume={MAVEN_REPOSITORY}:/mnt/maven:ro")
    podman("build", *options, *arguments)


def import_debian(podman: Podman, root: Path) -> None:
    """Debian 12, which trusts the certificate authorities that this machine has added."""
    options = ["--variant=minbase", "--include=ca-certificates"]
    podman.online("debootstrap", *options, "bookworm", root)
    shutil.copytree(
        "/" / LOCAL_AUTHORITIES, root / LOCAL_AUTHORITIES, dirs_exist_ok=True
    )
    run("chroot", root, "sh", "-c", "update-ca-certificates && apt-get clean")
    run("tar", "--create", "--file", f"{root}.tar", "--directory", root, ".")
    path = "ENV PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"
    podman("import", "--change", path, f"{root}.tar", DEBIAN)


def build_stand_ins(podman: Podman) -> None:
    names = stand_in_names()
    if all(podman.succeeds("image", "exists", name) for name in names.values()):
        return
    with tempfile.TemporaryDirectory(dir=podman.directory) as scratch:
        if not podman.succeeds("image", "exists", DEBIAN):
            import_debian(podman, Path(scratch, "debian"))
        context = Path(scratch, "context")
        shutil.copytree(Path(__file__).parent / "stand-ins", context)
        packages = {
            "node": ["nodejs", "--relocate-prefix=/opt/node"],
            "maven": ["maven", "--no-deps"],
            "seaweedfs": ["seaweedfs", "--no-deps"],
        }
        for target, (package, option) in packages.items():
            create = ["micromamba", "create", "-qy", "--prefix", context / target]
            create += ["--override-channels", "--channel=conda-forge", option]
            podman.online(*create, f"{package}={version(names[target])}")
        kafka = f"--build-arg=KAFKA_VERSION={version(names['kafka'])}"
        for target, name in names.items():
            full = f"docker.io/{name}" if "/" in name else f"docker.io/library/{name}"
            build(podman, kafka, f"--target={target}", f"--tag={full}", context)
            print(f"Built a stand-in for {name}")


def build_drover(podman: Podman) -> None:
    build(podman, f"--tag={IMAGE}", ROOT)
    logging = "--env=DROVER_JAVA_OPTS=-Xlog:class+load:stdout"
    for command in ("serve", "sessions"):
        loaded = podman(
            "run", "--rm", "--network=none", logging, IMAGE, command, "--help"
        )
        require(
            "dev.drover.launcher.Main source: shared objects file" in loaded,
            f"In the image, '{command}' starts without its class archive",
        )
    print("Built the Dockerfile. The image uses its class archives.")
