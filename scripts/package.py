"""Makes the .deb, the tarball, the sdist and the wheel from a finished build, in its folder `packages`."""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


def run(*command: str | Path) -> None:
    # auditwheel runs patchelf, which is beside this Python.
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    result = subprocess.run(command, env=os.environ | {"PATH": path}, capture_output=True, text=True)
    if result.returncode != 0:
        sys.exit(result.stdout + result.stderr)


def make_packages(build: Path) -> Path:
    packages = build / "packages"
    shutil.rmtree(packages, ignore_errors=True)
    run("cpack", "--config", build / "CPackConfig.cmake", "-B", packages)
    shutil.rmtree(packages / "_CPack_Packages")
    with tempfile.TemporaryDirectory() as scratch:
        setting = f"-Ccmake.define.SASSERT_BUILD={build}"
        run(sys.executable, "-m", "build", "--no-isolation", "--skip-dependency-check", "-o", scratch, setting, ROOT)
        shutil.copy(next(Path(scratch).glob("*.tar.gz")), packages)
        # This puts the libraries that sassert needs into the wheel.
        run(sys.executable, "-m", "auditwheel", "repair", "--wheel-dir", packages, *Path(scratch).glob("*.whl"))
    return packages


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    print(*sorted(make_packages(parser.parse_args().build.resolve()).iterdir()), sep="\n")
