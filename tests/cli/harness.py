"""Compiles test kernels, and runs sassert and NVIDIA's tools on them."""

import hashlib
import json
import os
import shutil
import subprocess
import tempfile
import zlib
from pathlib import Path

from conformance.text import shown_functions
from conformance.tools import nvidia_tool

ROOT = Path(__file__).resolve().parents[2]
KERNELS = ROOT / "tests/cli/kernels"
SASSERT = Path(os.environ.get("SASSERT", ROOT / "build/bin/sassert"))
TOOLKITS = ROOT / "build/toolkits"
# Sources and what they compile to, named by their contents, so that runs can share them.
STORE = ROOT / "build/test-store"
# Where install_packages.py puts the packages of this build.
INSTALLED = Path(tempfile.gettempdir()) / f"sassert-installed-{os.getuid()}-{zlib.crc32(bytes(SASSERT))}"
SANITIZED = os.environ.get("SASSERT_SANITIZED") == "ON"
OUR_SETTINGS = ("SASSERT", "PYTHON", "PYTEST")
ARCHITECTURES = [70, 75, 80, 86, 89, 90, 100, 120]


def tool(name, arch=90):
    return nvidia_tool(TOOLKITS, name, str(arch))


LIBRARIES = Path(os.environ.get("CUDA_HOME", "/usr/local/cuda")) / "lib64"
CURAND = LIBRARIES / "libcurand.so"


def nvidia(name, *arguments, arch=90):
    environment = {**os.environ, "NVDISASM_PATH": str(tool("nvdisasm", arch).parent)}
    command = [tool(name, arch), *map(str, arguments)]
    result = subprocess.run(command, capture_output=True, text=True, env=environment)
    assert result.returncode == 0, result.stderr
    return result.stdout


class Workshop:
    """A scratch folder. All share one cache, so that each shape is learned once; a test of the cache names its own."""

    def __init__(self, folder):
        self.folder = folder
        decoders = f"{tool('nvdisasm')}:{tool('nvdisasm', 70)}"
        self.environment = {**os.environ, "SASSERT_CACHE_DIR": str(STORE / "cache"), "SASSERT_NVDISASM": decoders}
        # A sanitizer's own exit status of 1 would pass for a failed check.
        self.environment |= {"ASAN_OPTIONS": "exitcode=99", "UBSAN_OPTIONS": "exitcode=99"}

    def path_for(self, identity, suffix):
        return self.folder / (hashlib.sha256(repr(identity).encode()).hexdigest()[:12] + suffix)

    def write(self, text, suffix):
        path = self.path_for(text, suffix)
        path.write_text(text)
        return path

    def compile(self, source, arch=90, *flags, suffix=".fatbin"):
        """`source` is a path, or the text of a .cu file."""
        source = source if isinstance(source, Path) else self.write(source, ".cu")
        contents = [part.read_bytes() if isinstance(part, Path) else part for part in (source, *flags)]
        output = self.path_for((contents, arch, str(tool("nvcc", arch))), suffix)
        stored = STORE / output.name
        if not stored.exists():
            kind = {".fatbin": ["-fatbin"], ".cubin": ["-cubin"], ".ptx": ["-ptx"], ".o": ["-c"]}.get(suffix, [])
            target = [] if any(str(flag).startswith("-gencode") for flag in flags) else [f"-arch=sm_{arch}"]
            STORE.mkdir(exist_ok=True)
            partial = stored.with_stem(f"{stored.stem}-{os.getpid()}")
            nvidia("nvcc", *kind, *target, *flags, source, "-o", partial, arch=arch)
            partial.rename(stored)
        return Path(shutil.copy(stored, output))

    def run(self, *arguments, environment=None, stdin=None, under=()):
        command = [*under, SASSERT, *map(str, arguments)]
        settings = {**self.environment, **(environment or {})}
        source = {"stdin": subprocess.DEVNULL} if stdin is None else {"input": stdin}
        return subprocess.run(command, capture_output=True, text=True, env=settings, timeout=600, **source)

    def check(self, text, *arguments, **options):
        return self.run("check", self.write(text, ".check"), *arguments, **options)

    def kernels(self, command, *arguments):
        result = self.run(command, "--format", "json", *arguments)
        assert result.returncode == 0, result.stderr
        return json.loads(result.stdout)["kernels"]

    def shown_functions(self, *arguments):
        return shown_functions(self.kernels("show", *arguments))


class User:
    """Someone in a folder of their own, with an installed sassert and nvcc on PATH and none of our settings."""

    def __init__(self, folder, shop, prefix):
        self.folder = folder
        # The wheel brings its own nvdisasm.
        tools = [tool("nvcc")] if (prefix / "pyvenv.cfg").exists() else [tool("nvcc"), tool("nvdisasm")]
        path = [prefix / "bin", *(program.parent for program in tools), os.environ["PATH"]]
        self.environment = {name: value for name, value in os.environ.items() if not name.startswith(OUR_SETTINGS)} | {
            "PATH": os.pathsep.join(map(str, path)),
            "SASSERT_CACHE_DIR": shop.environment["SASSERT_CACHE_DIR"],
            "TRITON_CACHE_DIR": str(shop.folder / "triton"),
            "XDG_DATA_HOME": str(folder / "data"),
        }

    def write(self, name, text):
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / name).write_text(text)

    def run(self, *command):
        options = {"cwd": self.folder, "env": self.environment, "stdin": subprocess.DEVNULL, "timeout": 600}
        return subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)


def dom_of(shop, page):
    """The page as a browser has built it."""
    # Chromium's sandbox does not start as root, which is what containers run as.
    options = ["--headless", "--no-sandbox", "--disable-gpu", "--disable-background-networking"]
    command = ["chromium", *options, f"--user-data-dir={shop.folder / 'chromium'}", "--dump-dom", page.as_uri()]
    result = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=120)
    assert result.stdout, result.stderr
    return result.stdout


def by_form(result):
    return {form["form"]: form for form in json.loads(result.stdout)["forms"]}


def assert_exit(result, status, *phrases):
    text = result.stdout + result.stderr
    assert result.returncode == status, text
    for phrase in phrases:
        assert phrase in (result.stderr if status == 2 else text)
