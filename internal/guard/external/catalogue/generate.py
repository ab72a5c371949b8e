#!/usr/bin/env python3
"""Print manifest.tsv: the commands that a checkout of teamdfir/sift-saltstack installs.

Needs Jinja2 and PyYAML. A package's files come from `dpkg -L` if it is installed, and otherwise from
apt-file's index, so on a SIFT workstation the first is enough.
"""

import argparse
import re
import shutil
import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import Any

import yaml
from jinja2.sandbox import SandboxedEnvironment

BIN_FOLDERS = {"/bin", "/sbin", "/usr/bin", "/usr/sbin", "/usr/local/bin", "/usr/local/sbin"}
NOT_COMMANDS = re.compile(r"\.(txt|def|md|pm|bak|ini|cfg)$|-build-\d+$")
GRAINS = {"oscodename": "noble", "lsb_distrib_codename": "noble", "osrelease": "24.04", "osarch": "amd64", "cpuarch": "x86_64"}
# What Debian calls a package that SIFT takes from elsewhere, or the package that holds its programs.
DEBIAN_NAMES = {"libewf-tools": "ewf-tools", "plaso-tools": "python3-plaso", "libfsapfs-tools": "libfsapfs-utils", "wireshark": "wireshark-common"}

State = tuple[str, str, dict[str, Any]]  # id, function, arguments


def render(path: Path) -> dict[str, Any]:
    def default(_key: str, value: Any = "") -> Any:
        return value

    salt: dict[str, Any] = {"pillar.get": default, "environ.get": default, "grains.get": lambda key, value="": GRAINS.get(key, value)}
    # A state that looks up its latest version online names the same commands with any answer.
    salt |= {"user.info": lambda _user: {"home": "/home/user"}, "http.query": lambda *_, **__: {"body": "0"}}
    text = SandboxedEnvironment().from_string(path.read_text()).render(grains=GRAINS, pillar={}, salt=salt)
    return yaml.safe_load(text) or {}


def enabled(root: Path, name: str, seen: set[str]) -> Iterator[tuple[Path, dict[str, Any]]]:
    """Yield the state file of this name, and all that it includes."""
    if name in seen or name.startswith(("sift.config", "sift.repos")):
        return
    seen.add(name)
    base = root.joinpath(*name.split("."))
    path = base / "init.sls" if (base / "init.sls").exists() else base.with_name(base.name + ".sls")
    try:
        document = render(path)
    except Exception as error:
        sys.exit(f"{path}: {error}")
    for included in document.pop("include", None) or []:
        yield from enabled(root, included, seen)
    yield path, document


def states(document: dict[str, Any]) -> Iterator[State]:
    for state_id, body in document.items():
        for function, arguments in ({body: []} if isinstance(body, str) else body).items():
            yield state_id, function, {key: value for item in arguments or [] if isinstance(item, dict) for key, value in item.items()}


def commands_among(paths: list[str]) -> set[str]:
    files = map(PurePosixPath, paths)
    return {file.name for file in files if str(file.parent) in BIN_FOLDERS and not NOT_COMMANDS.search(file.name)}


def output(*command: str, stdin: str = "") -> list[str]:
    if not shutil.which(command[0]):
        return []
    return subprocess.run(command, input=stdin, capture_output=True, text=True, check=False).stdout.splitlines()


def file_lists(packages: list[str]) -> dict[str, list[str]]:
    names = {package: [package, DEBIAN_NAMES.get(package, re.sub(r"^(lib.*)-tools$", r"\1-utils", package))] for package in packages}
    wanted = sorted({name for both in names.values() for name in both})
    files = defaultdict(list, {name: [line for line in output("dpkg", "-L", name) if line.startswith("/")] for name in wanted})
    if missing := [name for name in wanted if not files[name]]:
        for line in output("apt-file", "list", "--from-file", "-", stdin="\n".join(missing)):
            name, _, path = line.partition(": ")
            files[name].append(path)
    return {package: [path for name in both for path in files[name]] for package, both in names.items()}


def noted_commands(path: Path) -> set[str]:
    """Give the commands that a state file's Notes line lists, if a list is all that it is."""
    notes = re.search(r"^# Notes: *([\w.+-]+(?:, *[\w.+-]+)*) *$", path.read_text(), re.MULTILINE)
    return set(re.split(r", *", notes[1])) if notes else set()


def collect(root: Path) -> dict[str, str]:
    """Map each command to the package, or the state file, that installs it."""
    commands: dict[str, str] = {}
    packages: dict[str, Path] = {}
    for path, document in enabled(root, "sift.server", set()):
        for state_id, function, arguments in states(document):
            names = arguments.get("names") or arguments.get("pkgs") or [arguments.get("name", state_id)]
            names = [name for name in names if isinstance(name, str)]
            if function in ("pkg.installed", "pkg.latest"):
                packages |= dict.fromkeys([path.stem] if "sources" in arguments else names, path)
            elif function in ("file.managed", "file.copy", "file.symlink"):
                commands |= dict.fromkeys(commands_among(names), path.stem)
    for package, files in sorted(file_lists(list(packages)).items()):
        found = commands_among(files) or noted_commands(packages[package])
        if not files and not found:
            print(f"no file list for {package}", file=sys.stderr)
        commands = dict.fromkeys(found, package) | commands
    return commands


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkout", type=Path)
    root = parser.parse_args().checkout
    table = yaml.safe_load(Path(__file__).with_name("categories.yaml").read_text())
    categories = {package: category for category, packages in table.items() for package in packages}
    commands = collect(root)
    revision = output("git", "-C", str(root), "rev-parse", "HEAD") or ["an unknown revision"]
    print(f"# Generated by generate.py from teamdfir/sift-saltstack at {revision[0]}. Do not edit.")
    for command, package in sorted(commands.items()):
        category = categories.get(package, "other")
        if category != "left out":
            print(command, package, category, sep="\t")


if __name__ == "__main__":
    main()
