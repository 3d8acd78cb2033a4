"""Code that breaks graph builders and text matchers."""

import re
from itertools import pairwise

import pytest
from harness import ARCHITECTURES, KERNELS, assert_exit, cuobjdump_functions, nvidia

CONTROL_FLOW = KERNELS / "control-flow.cu"


def nvdisasm_steps(cubin, arch):
    """By function, each (offset, offset that can run next) in nvdisasm's own graph."""
    steps = {}
    for cluster in nvidia("nvdisasm", "-bbcfg", "-poff", cubin, arch=arch).split('subgraph "cluster_')[1:]:
        labels = re.findall(r'^"([^"]+)"\n\[label="(.*)"\]', cluster, re.M)
        nodes = {name: [int(x, 16) for x in re.findall(r"(?:\\l|>|\|)([0-9a-f]{4,}):", text)] for name, text in labels}
        edges = re.findall(r'^"([^"]+)":\w+:\w -> "([^"]+)"', cluster, re.M)
        within = {step for offsets in nodes.values() for step in pairwise(offsets)}
        steps[cluster.split('"')[0]] = within | {(nodes[a][-1], nodes[b][0]) for a, b in edges}
    return steps


def our_steps(kernel):
    texts = [instruction["text"] for instruction in kernel["instructions"]]
    padding = 16 * max(i for i, text in enumerate(texts) if text == f"BRA {16 * i:#x}")
    steps = set()
    for block, following in pairwise([*kernel["blocks"], {"offset": padding}]):
        offsets = range(block["offset"], following["offset"], 16)
        steps |= {*pairwise(offsets), *((offsets[-1], target) for target in block["successors"])}
    return steps


@pytest.mark.parametrize("arch", [70, 80, 90, 120])
def test_edges_are_nvdisasms(shop, arch):
    cubin = shop.compile(CONTROL_FLOW, arch, suffix=".cubin")
    theirs = nvdisasm_steps(cubin, arch)
    kernels = shop.kernels("show", cubin)
    # nvdisasm draws a callee as a graph of its own, which the symbol's name ties to its kernel.
    assert set().union(*map(our_steps, kernels)) == set().union(*theirs.values())
    for kernel in kernels:
        if kernel["symbol"] in ("jump_table", "uniform_loop", "early_launch"):
            assert our_steps(kernel) == theirs[kernel["symbol"]]
        assert theirs[kernel["symbol"]] <= our_steps(kernel)
        assert bool(kernel["loops"]) == (kernel["symbol"] in ("uniform_loop", "divergent_shuffle"))


@pytest.mark.parametrize("arch", ARCHITECTURES)
def test_text_is_cuobjdumps(shop, arch):
    cubin = shop.compile(CONTROL_FLOW, arch, suffix=".cubin")
    assert shop.shown_functions(cubin) == cuobjdump_functions(nvidia("cuobjdump", "-sass", cubin, arch=arch))


@pytest.mark.parametrize("arch", [70, 90, 120])
def test_every_block_pasted_from_cuobjdump_matches(shop, arch):
    cubin = shop.compile(CONTROL_FLOW, arch, suffix=".cubin")
    code = dict(cuobjdump_functions(nvidia("cuobjdump", "-sass", cubin, arch=arch)))
    check = ""
    for kernel in shop.kernels("show", cubin):
        for block, following in pairwise(kernel["blocks"]):
            lines = "\n".join(
                text for _, text in code[kernel["symbol"]][block["offset"] // 16 : following["offset"] // 16]
            )
            check += f'kernel "{kernel["symbol"]}" {{ in some block {{ expect adjacent {{\n{lines}\n}} }} }}\n'
    assert_exit(shop.check(check, cubin), 0)


@pytest.mark.parametrize("command", [["cuobjdump", "-sass"], ["nvdisasm"], ["nvdisasm", "-hex", "-g"]])
def test_a_listing_has_its_binarys_blocks(shop, command):
    cubin = shop.compile(CONTROL_FLOW, 90, "-lineinfo", suffix=".cubin")
    listing = shop.write(nvidia(*command, cubin), ".txt")

    def blocks(path):
        return {k["symbol"]: (k["arch"], k["blocks"]) for k in shop.kernels("show", path)}

    listed, compiled = blocks(listing), blocks(cubin)
    if command[0] == "cuobjdump":
        assert_exit(shop.check("in every block { no DADD }", listing, "-k", "jump_table"), 2, "where the BRX")
        del listed["jump_table"], compiled["jump_table"]
    assert listed == compiled


TRAPS = [
    ("max_plus_one", "expect { HMNMX2 R5, R2.H0_H0, R5.H0_H0, !PT; STG.E.U16 [R6], R5 }", "expect { HMNMX2; STG }"),
    ("max_plus_one", "expect { $m = max.f16; store $m }", "expect { $m = max.f16; store from($m) }"),
    ("guarded_double", "no any.f64", "count any.f64 == 1"),
    ("guarded_double", "no DADD", "no DMUL"),
    ("mixed_loop", "in every loop { every load.global is load.global.b128 }", "in every loop { count LDG == 2 }"),
    ("mixed_loop", "in some loop { no LDG.E _, _ or LDG.E.CONSTANT _, _ }", "in some loop { expect LDG.128 }"),
]


@pytest.mark.parametrize("arch", [80, 90, 120])
@pytest.mark.parametrize(("kernel", "false", "true"), TRAPS)
def test_false_passes_fail(shop, arch, kernel, false, true):
    fatbin = shop.compile(KERNELS / "false-passes.cu", arch)
    assert_exit(shop.check(false, fatbin, "-k", kernel), 1)
    assert_exit(shop.check(true, fatbin, "-k", kernel), 0)
