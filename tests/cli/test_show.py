"""The views of `show`."""

import json
import re
import shutil
import subprocess

import pytest
from harness import KERNELS, ROOT, assert_exit, nvidia

from conformance.life_ranges import OPTIONS, read_life_ranges

CONTROL_FLOW = KERNELS / "control-flow.cu"
TRAPS = KERNELS / "false-passes.cu"
INLINED = """__device__ float innermost(float x) { return x * 0.3; }
__device__ float middle(float x) { return innermost(x) + 1; }
__global__ void outer(float* x) { *x = middle(*x); }
"""


@pytest.mark.parametrize("arch", [70, 80, 90, 120])
def test_registers_in_use_are_nvdisasms(shop, arch):
    cubin = shop.compile(KERNELS / "operations.cu", arch, suffix=".cubin")
    theirs = read_life_ranges(nvidia("nvdisasm", *OPTIONS, cubin, arch=arch))
    for kernel in shop.kernels("show", "--live", cubin):
        for instruction in kernel["instructions"][: kernel["blocks"][-1]["end"] // 16]:
            files = [re.sub(r"\d", "", name) for name in theirs[kernel["symbol"]][instruction["offset"]].live]
            assert instruction["live"] == {file: files.count(file) for file in instruction["live"]}, instruction


def test_inlined_call_sites_are_everywhere(shop):
    fatbin = shop.compile(INLINED, 90, "-lineinfo")
    chain = re.compile(r"\.cu:3 > \w+\.cu:2 > \w+\.cu:1$", re.M)
    for result in (
        shop.run("show", fatbin),
        shop.run("grep", "DMUL", fatbin),
        shop.check("no any.f64", fatbin),
        shop.check("in ptx { no mul.f64 }", fatbin),
    ):
        assert chain.search(result.stdout), result.stdout
    match = json.loads(shop.run("grep", "DMUL", fatbin, "--format=json").stdout)["matches"][0]["instructions"][0]
    assert [place[-2:] for place in [match["source"], *match["inlined"]]] == [":3", ":2", ":1"]


def test_ptx_follows_the_machine_code(shop):
    text = shop.run("show", "--ptx", shop.compile(INLINED, 90, "-lineinfo")).stdout
    assert text.index("DMUL") < text.index("// PTX of outer(float*) for compute_90") < text.index("mul.f64")
    assert_exit(shop.check("count DMUL == 1", "-", stdin=text), 0)
    pasted = text[text.index("// PTX of") :]
    assert_exit(shop.check(f"in ptx {{ expect {{\n{pasted}}} }}", shop.compile(INLINED)), 0)
    assert_exit(shop.run("show", "--ptx", shop.compile(INLINED, suffix=".cubin")), 2, "has no PTX")


def edges_in_json(shop, cubin):
    return {
        (f"f{number}_{block['offset']:04x}", f"f{number}_{target:04x}")
        for number, kernel in enumerate(shop.kernels("show", cubin))
        for block in kernel["blocks"]
        for target in block["successors"] + ([block["calls"]] if "calls" in block else [])
    }


@pytest.mark.skipif(shutil.which("dot") is None, reason="there is no Graphviz")
def test_graphviz_draws_the_graph_and_keeps_names_as_text(shop):
    def laid_out(path):
        drawing = shop.run("show", "--cfg", "dot", path).stdout
        return json.loads(subprocess.run(["dot", "-Tjson"], input=drawing, capture_output=True, text=True).stdout)

    cubin = shop.compile(CONTROL_FLOW, suffix=".cubin")
    graph = laid_out(cubin)
    names = [node["name"] for node in graph["objects"]]
    assert {(names[edge["tail"]], names[edge["head"]]) for edge in graph["edges"]} == edges_in_json(shop, cubin)
    name = r'k<"a\N&amp;">'
    title = laid_out(shop.write(f"Function : {name}\nEXIT;\n", ".txt"))["objects"][0]["_ldraw_"][-1]["text"]
    assert title.startswith(name)


def test_mermaid_has_the_same_edges(shop):
    cubin = shop.compile(CONTROL_FLOW, suffix=".cubin")
    drawing = shop.run("show", "--cfg", "mermaid", cubin).stdout
    assert drawing.startswith("flowchart TD\n")
    assert set(re.findall(r"(\w+) -\.?-> (\w+)\n", drawing)) == edges_in_json(shop, cubin)
    hostile = shop.run("show", "--cfg", "mermaid", "-", stdin='Function : k"]<img>\nEXIT;\n').stdout
    assert 'subgraph f0 ["k#34;]#60;img#62;' in hostile


@pytest.mark.parametrize("source", ["control-flow", "false-passes", "idioms", "memory", "pitfalls/launch-bounds-spill"])
def test_a_drafted_check_passes_on_its_input(shop, source):
    inputs = [shop.compile(KERNELS / f"{source}.cu", arch) for arch in (70, "90a", 120)]
    for chosen in ([], ["--arch", "90"]):
        draft = shop.run("show", "--as-check", *inputs, *chosen)
        assert draft.returncode == 0, draft.stderr
        assert not re.search(r"^ +(expect |count |no |\$\w+ = )?[A-Z]", draft.stdout, re.M)
        assert_exit(shop.check(draft.stdout, *inputs, *chosen), 0)


def test_a_drafted_check_travels_and_can_fail(shop):
    source = ROOT / "examples/half-max/max.cu"
    draft = shop.run("show", "--as-check", shop.compile(source, 80), "-k", "max_library").stdout
    assert_exit(shop.check(draft, shop.compile(source, 90), shop.compile(source, 120)), 0)
    assert_exit(shop.check(draft, shop.compile(source, 80, "-DNO_HALF_OVERLOAD")), 1, "max.f16")


def test_blocks_and_loops_are_chosen_by_offset(shop):
    chosen = [shop.compile(TRAPS), "-k", "mixed_loop"]
    kernel = shop.kernels("show", *chosen)[0]
    for unit, parts in (("block", kernel["blocks"]), ("loop", kernel["loops"])):
        for part in parts:
            flags = [f"--{unit}", f"{part['offset']:04x}"]
            assert shop.kernels("show", *chosen, *flags)[0]["instructions"][0]["offset"] == part["offset"]
            draft = shop.run("show", "--as-check", *chosen, *flags).stdout
            assert f"in some {unit}" in draft
            assert_exit(shop.check(draft, chosen[0]), 0)
    assert "count load.global.b128 == 1" in draft
    assert_exit(shop.run("show", *chosen, "--loop", "0"), 2, f"only at {kernel['loops'][0]['offset']:04x}")
