"""A Podman that shares no image, container or network with the machine's own."""

import contextlib
import os
import resource
import shlex
import shutil
import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import Self

from files import require

COMMAND_SECONDS = 1800
CGROUPS = Path("/sys/fs/cgroup")

STORAGE = """
[storage]
driver = "overlay"
graphroot = "{directory}/images"
runroot = "{directory}/run/storage"
"""

# By default, Podman asks for more open files and processes than some machines allow.
SETTINGS = """
[containers]
default_ulimits = ["{files}", "{processes}"]
log_driver = "k8s-file"

[engine]
cgroup_manager = "cgroupfs"
conmon_path = ["{prefix}/bin/conmon"]
events_logger = "file"
helper_binaries_dir = ["{prefix}/lib/podman", "{prefix}/libexec/podman", "/usr/lib/podman", "/usr/bin"]
image_copy_tmp_dir = "{directory}/tmp"
lock_type = "file"
pull_policy = "never"
runtime = "runc"
tmp_dir = "{directory}/run/engine"

[engine.runtimes]
runc = ["{prefix}/bin/runc"]

[network]
firewall_driver = "iptables"
network_backend = "netavark"
network_config_dir = "{directory}/run/networks"
"""

# Only a build has a network, for its packages. Drover's own builds come through here too.
WRAPPER = """#!/bin/sh
export CONTAINERS_CONF={directory}/containers.conf CONTAINERS_STORAGE_CONF={directory}/storage.conf
export PATH={prefix}/bin:$PATH TMPDIR={directory}/tmp PODMAN_IGNORE_CGROUPSV1_WARNING=1
if [ "$1" = build ]; then
  shift
  exec nsenter --net={outside} {prefix}/bin/podman build --network=host --pull=never "$@"
fi
exec {prefix}/bin/podman "$@"
"""


def run(*command: object, **options: object) -> str:
    """The command's output. Unlike files.run, it passes the caller's variables on."""
    words = [str(word) for word in command]
    done = subprocess.run(
        words,
        capture_output=True,
        text=True,
        timeout=COMMAND_SECONDS,
        check=False,
        **options,
    )
    said = (done.stdout[-6000:] + done.stderr[-6000:]).strip()
    require(done.returncode == 0, f"{shlex.join(words)} failed:\n{said}")
    return done.stdout


@contextlib.contextmanager
def started(*command: object, **options: object) -> Iterator[subprocess.Popen]:
    """A process that gets SIGTERM when the block ends."""
    process = subprocess.Popen([str(word) for word in command], **options)
    try:
        yield process
    finally:
        process.terminate()
        try:
            process.wait(90)
        except subprocess.TimeoutExpired:
            process.kill()
            process.wait()


class Podman:
    """As a context, it moves this process to a network and mounts of its own.

    So every port is free, no container reaches another machine, and the kernel removes the
    bridges and firewall rules when the process ends.
    """

    def __init__(self, directory: Path) -> None:
        self.directory = directory
        self.program = directory / "bin/podman"
        self.volumes = directory / "volumes"
        self.outside = (
            f"/proc/{os.getpid()}/fd/{os.open('/proc/self/ns/net', os.O_RDONLY)}"
        )
        self.earlier_cgroups = set(podman_cgroups())

    def __enter__(self) -> Self:
        for name in ("bin", "run", "tmp", "volumes"):
            (self.directory / name).mkdir(parents=True, exist_ok=True)
        # A pod with a user namespace reads its files as another user.
        self.directory.chmod(0o711)
        places = {
            "directory": self.directory,
            "prefix": Path(shutil.which("podman")).parent.parent,
            "outside": self.outside,
            "files": "nofile={1}:{1}".format(
                *resource.getrlimit(resource.RLIMIT_NOFILE)
            ),
            "processes": "nproc={1}:{1}".format(
                *resource.getrlimit(resource.RLIMIT_NPROC)
            ),
        }
        (self.directory / "storage.conf").write_text(STORAGE.format(**places))
        (self.directory / "containers.conf").write_text(SETTINGS.format(**places))
        self.program.write_text(WRAPPER.format(**places))
        self.program.chmod(0o755)
        os.unshare(os.CLONE_NEWNET | os.CLONE_NEWNS)
        run("mount", "--make-rslave", "/")
        # Podman keeps a cache there, wherever its store is.
        Path("/var/lib/containers").mkdir(exist_ok=True)
        run("mount", "--types=tmpfs", "tmpfs", "/var/lib/containers")
        # The range from which Podman takes the users of a pod that has a user namespace.
        users = self.directory / "subids"
        users.write_text("containers:1000000000:1048576\n")
        for file in ("/etc/subuid", "/etc/subgid"):
            run("mount", "--bind", users, file)
        run("ip", "link", "set", "lo", "up")
        return self

    def __exit__(self, *_: object) -> None:
        self.clear()
        for mount in reversed(run("findmnt", "--list", "-no", "TARGET").splitlines()):
            if Path(mount).is_relative_to(self.directory):
                run("umount", "--lazy", mount)
        for cgroup in sorted(
            set(podman_cgroups()) - self.earlier_cgroups, reverse=True
        ):
            # The kernel refuses if another Podman has put a container there meanwhile.
            with contextlib.suppress(OSError):
                cgroup.rmdir()

    def __call__(self, *arguments: object, **options: object) -> str:
        return run(self.program, *arguments, **options)

    def online(self, *command: object) -> str:
        """Runs a command in the machine's own network."""
        return run("nsenter", f"--net={self.outside}", *command)

    def succeeds(self, *arguments: object) -> bool:
        command = [self.program, *map(str, arguments)]
        done = subprocess.run(command, capture_output=True, timeout=120, check=False)
        return done.returncode == 0

    def inspect(self, container: str, template: str) -> str:
        return self("container", "inspect", "--format", template, container).strip()

    def address(self, container: str) -> str:
        each = "{{range .NetworkSettings.Networks}}{{.IPAddress}}{{end}}"
        return self.inspect(container, each)

    def containers(self, *options: str) -> list[str]:
        return self("ps", "--format", "{{.Names}}", *options).split()

    def log(self, container: str) -> str:
        command = [self.program, "logs", container]
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        return subprocess.run(command, timeout=60, check=False, **options).stdout

    def clear(self) -> None:
        """Removes all but the images."""
        self("pod", "rm", "--all", "--force", "--time=0")
        self("rm", "--all", "--force", "--time=0")
        self("volume", "rm", "--all", "--force")
        self("secret", "rm", "--all")
        self("network", "prune", "--force")
        for directory in self.volumes.iterdir():
            shutil.rmtree(directory)


def podman_cgroups() -> list[Path]:
    """Podman leaves these directories behind, in each hierarchy."""
    parents = [*CGROUPS.glob("libpod_parent"), *CGROUPS.glob("*/libpod_parent")]
    return [directory for parent in parents for directory, _, _ in parent.walk()]
