"""Prints the licences of the crates that are linked into the command."""

import json
import subprocess
from pathlib import Path

LICENCE_FILES = ("LICENSE", "LICENCE", "COPYING", "COPYRIGHT", "NOTICE", "UNLICENSE")


def cargo(arguments: str) -> str:
    return subprocess.check_output(["cargo", *arguments.split(), "--locked"], text=True)


def main() -> None:
    tree = cargo("tree --package ibfabric --edges normal,no-proc-macro --prefix none")
    linked = {tuple(line.split()[:2]) for line in tree.splitlines()}
    # Most crates have the same text, which is printed once.
    users: dict[str, list[str]] = {}
    for crate in json.loads(cargo("metadata --format-version 1"))["packages"]:
        if crate["source"] is None or (crate["name"], f"v{crate['version']}") not in linked:
            continue
        texts = []
        for file in sorted(Path(crate["manifest_path"]).parent.iterdir()):
            if file.is_file() and file.name.upper().startswith(LICENCE_FILES):
                texts.append(file.read_text().strip())
        for text in texts or [f"Licensed under {crate['license']}."]:
            users.setdefault(text, []).append(f"{crate['name']} {crate['version']}")
    for text, names in users.items():
        print("=" * 80, ", ".join(names), "", text, "", sep="\n")


if __name__ == "__main__":
    main()
