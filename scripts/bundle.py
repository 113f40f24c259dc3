"""Frees an installation from the toolchain that built it: bundle.py INSTALLATION TOOLCHAIN."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

# conda-forge's libraries look for certificates, settings and modules inside the toolchain. The
# bundled copies look in the system's places instead. The first match wins.
SYSTEM_PATHS = {
    b"/ssl/cacert.pem": b"/etc/ssl/certs/ca-certificates.crt",
    b"/ssl": b"/etc/ssl",
    b"/etc": b"/etc",
    b"/var": b"/var",
    b"": b"/usr",
}


def run(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def needed_from(toolchain: Path, programs: list[Path]) -> dict[str, Path]:
    """The toolchain's libraries that `programs` load, by the names that they are loaded under."""
    listing = run("ldd", *programs)
    if missing := re.findall(r"(\S+) => not found", listing):
        sys.exit(f"cannot find {', '.join(sorted(set(missing)))}")
    found = ((name, Path(path).resolve()) for name, path in re.findall(r"(\S+) => (/\S+)", listing))
    return {name: path for name, path in found if path.is_relative_to(toolchain.resolve())}


def point_at_system(library: Path, toolchain: Path) -> None:
    """Rewrites C strings in place, within the padding that conda leaves for doing just that."""
    prefix = re.escape(bytes(toolchain))
    path = re.compile(prefix + b"(" + b"|".join(map(re.escape, SYSTEM_PATHS)) + b")")

    def rewrite(string: re.Match[bytes]) -> bytes:
        text = path.sub(lambda match: SYSTEM_PATHS[match[1]], string[1])
        if len(text) >= len(string[0]):
            sys.exit(f"{library.name} has no room for {text!r}")
        return text.ljust(len(string[0]), b"\0")

    library.write_bytes(re.sub(b"(" + prefix + rb"[^\0]*)\0+", rewrite, library.read_bytes()))


def make_relocatable(file: Path, lib: Path) -> None:
    run(f"{os.environ['CC'].removesuffix('gcc')}strip", "--strip-debug", file)
    run("patchelf", "--set-rpath", f"$ORIGIN/{os.path.relpath(lib, file.parent)}", file)


def credit(libraries: set[Path], toolchain: Path, folder: Path) -> None:
    """Lists the packages that the libraries came from, with the licence texts that they ship."""
    rows = []
    for record in sorted(toolchain.glob("conda-meta/*.json")):
        package = json.loads(record.read_text())
        if not libraries & {toolchain.resolve() / file for file in package["files"]}:
            continue
        rows.append(f"{package['name']} {package['version']}: {package['license']}\n")
        texts = Path(package["extracted_package_dir"], "info/licenses")
        if texts.is_dir():
            shutil.copytree(texts, folder / package["name"])
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "BUNDLED.txt").write_text("".join(rows))


def main(installation: Path, toolchain: Path) -> None:
    lib = installation / "lib"
    ours = [installation / "bin/penstock", *(f for f in lib.rglob("*.so*") if not f.is_symlink())]
    libraries = needed_from(toolchain, ours)
    for name, source in libraries.items():
        shutil.copy(source, lib / name)
        make_relocatable(lib / name, lib)
        point_at_system(lib / name, toolchain)
    for file in ours:
        make_relocatable(file, lib)
    (lib / "cmake/penstock/penstock-libraries.cmake").unlink()
    credit(set(libraries.values()), toolchain, installation / "share/doc/penstock/licenses")


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
