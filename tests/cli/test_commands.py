"""What the commands print, and how they use the cache."""

import json
import shlex
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from xml.etree import ElementTree

import pytest
from harness import ROOT, SASSERT, assert_exit, tool

SOURCE = """
template <class T> __global__ void twice(T* x, int n) {
#pragma unroll 1
  for (int i = 0; i < n; ++i) x[i * n] *= 3;
}
template __global__ void twice<float>(float*, int);
template __global__ void twice<double>(double*, int);
"""
MIXED = 'kernels "twice" { no DMUL; skip "<a> & \x01" }'


def test_json(shop):
    result = shop.check(MIXED, shop.compile(SOURCE), "--format", "json")
    report = json.loads(result.stdout)
    assert (result.returncode, report["schema"], report["status"]) == (1, 1, "failed")
    [failure] = [entry for entry in report["results"] if entry["status"] == "failed"]
    assert failure["kernel"]["name"] == "void twice<double>(double*, int)"
    assert failure["check"]["statement"] == "no DMUL"
    assert failure["instructions"][0]["text"].startswith("DMUL")


def test_junit_replaces_an_earlier_report_even_after_an_error(shop):
    path = shop.folder / "report.xml"

    def totals(check):
        shop.check(check, shop.compile(SOURCE), "--format", "junit", "-o", path)
        suite = ElementTree.parse(path).getroot()[0]
        assert len(suite) == int(suite.get("tests"))
        return [int(suite.get(key)) for key in ("tests", "failures", "errors", "skipped")]

    assert totals(MIXED) == [4, 1, 0, 2]
    assert "twice<double>" in ElementTree.parse(path).find(".//failure").text
    assert totals("no {") == [1, 0, 1, 0]


def test_explain_shows_links(shop):
    result = shop.check("$x = load.global\nmul $x", shop.compile(SOURCE), "-k", "twice<float>", "--explain")
    assert_exit(result, 0, "FMUL", "$x links ")


def test_grep(shop):
    fatbin = shop.compile(SOURCE)
    assert_exit(shop.run("grep", "any.f64", fatbin), 0, "twice<double>", "DMUL")
    assert shop.run("grep", "--count", "$x = load.global; $y = mul $x; store $y", fatbin).stdout == "2\n"
    nothing = shop.run("grep", "--count", "any.tensor", fatbin)
    assert (nothing.returncode, nothing.stdout) == (1, "0\n")
    report = json.loads(shop.run("grep", "STG", fatbin, "--format", "json").stdout)
    assert report["count"] == len(report["matches"]) == 2


def test_what_show_prints_can_be_pasted(shop):
    shown = shop.run("show", "--control", "-k", "twice<float>", shop.compile(SOURCE, 90, "-lineinfo"))
    assert_exit(shown, 0, "starts a loop", ".cu:4")
    assert_exit(shop.check(shown.stdout, shop.compile(SOURCE), "-k", "twice<float>"), 0)
    assert_exit(shop.check(shown.stdout, shop.compile(SOURCE), "-k", "twice<double>"), 1)


def test_doctor(shop):
    assert_exit(shop.run("doctor"), 0, str(tool("nvdisasm")), "sm_75 to")
    missing = shop.run("doctor", environment={"SASSERT_NVDISASM": "/absent"})
    assert missing.returncode == 2 and "pip install nvidia-cuda-nvdisasm" in missing.stdout


def test_usage_errors_are_exit_2(shop):
    assert_exit(shop.run("chekc"), 2, "did you mean 'check'?")
    assert_exit(shop.run("ls"), 2, "INPUT")
    assert_exit(shop.run("ls", "a", "--format", "junit"), 2, "junit")


def test_an_install_can_be_moved(shop):
    subprocess.run(["cmake", "--install", SASSERT.parents[1], "--prefix", shop.folder / "a"], check=True)
    (shop.folder / "a").rename(shop.folder / "b")
    command = [shop.folder / "b/bin/sassert", "grep", "DMUL", shop.compile(SOURCE)]
    assert subprocess.run(command, env=shop.environment).returncode == 0


def test_a_check_of_known_shapes_starts_no_process(shop, tmp_path):
    log, spy = tmp_path / "log", tmp_path / "nvdisasm"
    spy.write_text(f'#!/bin/sh\necho >> {shlex.quote(str(log))}\nexec {shlex.quote(str(tool("nvdisasm")))} "$@"\n')
    spy.chmod(0o755)
    environment = {"SASSERT_NVDISASM": str(spy), "SASSERT_CACHE_DIR": str(tmp_path / "cache")}

    def starts(*flags, factor=11):
        log.write_text("")
        assert_exit(
            shop.check(
                "expect STG", shop.compile(SOURCE.replace("*= 3", f"*= {factor}")), *flags, environment=environment
            ),
            0,
        )
        return len(log.read_text())

    # Its version, its architectures, and a call for the fields and one for the shapes. Illegal probes add one.
    assert starts() in (4, 5)
    assert [starts(), starts(factor=13)] == [0, 0]
    assert [starts("--no-cache"), starts("--decoder", "nvdisasm"), starts("--decoder", "verify")] == [3, 1, 1]
    for path in (tmp_path / "cache").rglob("*"):
        if path.is_file():
            path.write_bytes(path.read_bytes()[:-3])
    assert starts() in (4, 5) and starts() == 0


def test_cubins_read_one_by_one_give_what_a_batch_of_them_does(shop, tmp_path):
    """A warm cache takes small cubins one by one, until it meets an unknown shape. nvdisasm alone reads a batch."""
    cubins = [shop.compile(SOURCE.replace("*= 3", f"*= {factor}"), suffix=".cubin") for factor in (11, 13)]
    stranger = shop.compile("__global__ void k(int* p) { *p = __popc(*p); }", suffix=".cubin")
    inputs = [shutil.copy(cubins[i % 2], tmp_path / f"{i}.cubin") for i in range(8)]
    for paths in (inputs, [*inputs[:4], stranger, *inputs[4:]]):
        expected = shop.run("show", "--decoder=nvdisasm", *paths).stdout
        assert expected.count("DMUL") >= 2
        for jobs in ("-j2", "-j1"):
            shown = shop.run("show", jobs, *paths, environment={"SASSERT_CACHE_DIR": str(tmp_path / "cache")})
            assert (shown.returncode, shown.stdout) == (0, expected)


def test_parallel_runs_and_an_unusable_cache_agree(shop, tmp_path):
    fatbin = shop.compile(SOURCE)
    folders = [str(tmp_path)] * 4 + ["/proc/absent"]
    with ThreadPoolExecutor(len(folders)) as pool:
        results = pool.map(lambda folder: shop.run("show", fatbin, environment={"SASSERT_CACHE_DIR": folder}), folders)
    assert {(r.returncode, r.stdout, r.stderr) for r in results} == {
        (0, shop.run("show", "--no-cache", fatbin).stdout, "")
    }


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        (["p"], ["ptx", "peak", "profile"]),
        (["check", "a.check", "--sta"], ["--static-only"]),
        (["lint", "--min-severity", ""], ["note", "warning", "error"]),
        (["check", "--format", "=", "j"], ["json", "junit"]),
        (["completion", "z"], ["zsh"]),
        (["check", "a.ch"], []),
        (["check", "-o", ""], []),
        (["check", "a.check", "--", "./app", "--st"], []),
    ],
)
def test_completion_in_bash(shop, typed, offered):
    script = """source <("$0" completion bash); COMP_WORDS=("$0" "$@"); COMP_CWORD=$#
        _sassert "$0"; echo "${COMPREPLY[@]}" """
    assert shop.run(*typed, under=["bash", "-c", script]).stdout.split() == offered


def test_may_skip(shop):
    binary = shop.compile(ROOT / "examples/half-square/square.cu")
    assert_exit(shop.check('skip "not yet"', binary), 0)
    assert_exit(shop.check('skip "not yet"', binary, "--may-skip"), 77, "not yet")
    without_gpu = {"environment": {"CUDA_VISIBLE_DEVICES": ""}}
    for statement, status in [("spills == 0", 77), ("spills == 1", 1), ("no SLT", 2)]:
        text = f'kernel "square_packed" {{ {statement} }}\ntrace "*" {{ no cudaFree }}'
        result = shop.check(text, binary, "--may-skip", "--", "/bin/true", **without_gpu)
        assert_exit(result, status, "" if status == 2 else "there is no GPU")
