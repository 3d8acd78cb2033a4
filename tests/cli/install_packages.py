"""Makes the packages, and installs them outside the checkout for the tests that play a user. CTest runs it first."""

import shutil
import subprocess
import sys

from harness import INSTALLED, ROOT, SASSERT

from scripts.package import make_packages

packages = make_packages(SASSERT.parents[1])
for name in ("deb", "tarball"):
    shutil.rmtree(INSTALLED / name, ignore_errors=True)
    (INSTALLED / name).mkdir(parents=True)
subprocess.run(["dpkg-deb", "--extract", *packages.glob("*.deb"), INSTALLED / "deb"], check=True)
subprocess.run(
    ["tar", "-xf", *packages.glob("*-linux-*.tar.gz"), "--strip-components=1", "-C", INSTALLED / "tarball"], check=True
)

subprocess.run([sys.executable, "-m", "venv", "--without-pip", INSTALLED / "venv"], check=True)
pip = [sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check", "--python", INSTALLED / "venv"]
subprocess.run([*pip, "uninstall", "--quiet", "--yes", "sassert"], check=True)
requirements = ROOT / "tests/python/requirements.txt"
subprocess.run([*pip, "install", "--no-compile", "--requirement", requirements, *packages.glob("*.whl")], check=True)
