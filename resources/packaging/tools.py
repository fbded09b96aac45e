"""The outside programs that a build calls."""

import os
import shutil
import subprocess
import sys
from collections.abc import Iterable, Mapping
from pathlib import Path

import platformdirs

HERE = Path(__file__).parent
PROJECT = HERE.parents[1]
WORK = platformdirs.user_cache_path("cluster-studio-build")
PYTHON = "3.12.14"


def call(*words: object, folder: Path | None = None, variables: Mapping[str, str] | None = None) -> str:
    command = list(map(str, words))
    ended = subprocess.run(command, cwd=folder, env=variables, input="", capture_output=True, text=True)
    if ended.returncode:
        sys.exit(f"{' '.join(command)} failed:\n{ended.stdout[-3000:]}{ended.stderr[-3000:]}")
    return ended.stdout


def require_packages(*names: str) -> None:
    """Install those of Debian's packages that are missing."""
    if subprocess.run(["dpkg", "--status", *names], capture_output=True).returncode:
        sudo = ["sudo"] if os.geteuid() else []
        call(*sudo, "apt-get", "update")
        call(
            *sudo,
            "apt-get",
            "-o",
            "DPkg::Lock::Timeout=300",
            "install",
            "-y",
            "--no-install-recommends",
            *names,
        )


def conda_packages(target: Path, platform: str, *words: str) -> None:
    if not shutil.which("micromamba"):
        sys.exit("The build takes Python from conda-forge with micromamba. Install that, and try again.")
    variables = {"MAMBA_ROOT_PREFIX": str(WORK / "mamba"), **os.environ}
    options = ["-qy", "--always-copy", "--platform", platform, "--override-channels", "-c", "conda-forge"]
    call("micromamba", "create", "-p", target, *options, *words, variables=variables)


def install_wheels(target: Path, platform: str, *words: object) -> None:
    uv = os.environ.get("UV") or shutil.which("uv") or PROJECT / ".tools/bin/uv"
    options = ["--no-config", "--only-binary", ":all:", "--link-mode", "copy", "--python-version", PYTHON]
    call(uv, "pip", "install", *options, "--python-platform", platform, "--target", target, *words)


def remove(folder: Path, patterns: Iterable[str]) -> None:
    for path in [path for pattern in patterns for path in folder.glob(pattern)]:
        if path.is_dir() and not path.is_symlink():
            shutil.rmtree(path)
        else:
            path.unlink(missing_ok=True)


def fresh_folder(path: Path) -> Path:
    shutil.rmtree(path, ignore_errors=True)
    path.mkdir(parents=True)
    return path
