"""Compiles test kernels, and runs sassert and NVIDIA's tools on them."""

import hashlib
import json
import os
import re
import shutil
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
KERNELS = ROOT / "tests/cli/kernels"
SASSERT = Path(os.environ.get("SASSERT", ROOT / "build/bin/sassert"))
TOOLKITS = Path(os.environ.get("SASSERT_TOOLKITS", ROOT / "build/toolkits"))
ARCHITECTURES = [70, 75, 80, 86, 89, 90, 100, 120]


def tool(name, arch=90):
    """NVIDIA's program from CUDA 13, or from 12.9 for what 13 has dropped."""
    old = str(arch) in ("60", "70")
    own = TOOLKITS / ("cuda-12.9" if old else "cuda-13.0") / "bin" / name
    return (
        own
        if own.exists()
        else shutil.which(name) or Path(os.environ.get("CUDA_HOME", "/usr/local/cuda")) / "bin" / name
    )


def nvidia(name, *arguments, arch=90):
    environment = {**os.environ, "NVDISASM_PATH": str(tool("nvdisasm", arch).parent)}
    command = [tool(name, arch), *map(str, arguments)]
    result = subprocess.run(command, capture_output=True, text=True, env=environment)
    assert result.returncode == 0, result.stderr
    return result.stdout


def cuobjdump_functions(listing):
    """[(symbol, [(offset, text)])], sorted."""
    functions = []
    for line in listing.splitlines():
        if "Function :" in line:
            functions.append((line.split(":")[1].strip(), []))
        elif found := re.match(r"\s+/\*([0-9a-f]{4,})\*/\s+(.*?)\s*;", line):
            functions[-1][1].append((int(found[1], 16), found[2]))
    return sorted(functions)


class Workshop:
    """A folder with a cache of its own, in which each compilation is done once."""

    def __init__(self, folder):
        self.folder = folder
        decoders = f"{tool('nvdisasm')}:{tool('nvdisasm', 70)}"
        self.environment = {**os.environ, "SASSERT_CACHE_DIR": str(folder / "cache"), "SASSERT_NVDISASM": decoders}

    def path_for(self, identity, suffix):
        return self.folder / (hashlib.sha256(repr(identity).encode()).hexdigest()[:12] + suffix)

    def write(self, text, suffix):
        path = self.path_for(text, suffix)
        path.write_text(text)
        return path

    def compile(self, source, arch=90, *flags, suffix=".fatbin"):
        """`source` is a path, or the text of a .cu file."""
        source = source if isinstance(source, Path) else self.write(source, ".cu")
        output = self.path_for((source, arch, flags), suffix)
        kind = {".fatbin": ["-fatbin"], ".cubin": ["-cubin"], ".ptx": ["-ptx"], ".o": ["-c"]}.get(suffix, [])
        if not output.exists():
            target = [] if any(str(flag).startswith("-gencode") for flag in flags) else [f"-arch=sm_{arch}"]
            nvidia("nvcc", *kind, *target, *flags, source, "-o", output, arch=arch)
        return output

    def run(self, *arguments, environment=None, stdin=None):
        command = [SASSERT, *map(str, arguments)]
        settings = {**self.environment, **(environment or {})}
        return subprocess.run(command, capture_output=True, text=True, env=settings, input=stdin, timeout=600)

    def check(self, text, *arguments, **options):
        return self.run("check", self.write(text, ".check"), *arguments, **options)

    def kernels(self, command, *arguments):
        result = self.run(command, "--format", "json", *arguments)
        assert result.returncode == 0, result.stderr
        return json.loads(result.stdout)["kernels"]

    def shown_functions(self, *arguments):
        """In the form of `cuobjdump_functions`."""
        kernels = self.kernels("show", *arguments)
        return sorted((k["symbol"], [(i["offset"], i["text"]) for i in k["instructions"]]) for k in kernels)


def assert_exit(result, status, *phrases):
    text = result.stdout + result.stderr
    assert result.returncode == status, text
    for phrase in phrases:
        assert phrase in (result.stderr if status == 2 else text)
