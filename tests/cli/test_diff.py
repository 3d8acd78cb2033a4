"""`sassert diff` on what nvcc compiles: pairing, classes, figures and thresholds."""

import json
import shutil

import pytest
from harness import KERNELS, assert_exit, nvidia, tool
from pitfalls import targets

# Each of these leaves a trace of the file's path, or of the order of its variables, in the binary.
EVERYTHING = """#include <cassert>
#include <cstdio>
__constant__ float weights[4] = {1, 2, 3, 4};
static __device__ int count;
namespace { __global__ void hidden(int* p) { *p = ++count; } }
void* keep = (void*)hidden;
__global__ void talk(float* x, int i) {
  static const float table[5] = {1, 5, 7, 9, 11};
  assert(i > 0);
  printf("%d\\n", i);
  x[0] = weights[i] + table[i] + sinf(x[1]) + x[2] * 0.1;
}
"""
SCALE = "__global__ void scale(float* x) { x[threadIdx.x] *= 3.0f; }"


def changes(shop, *arguments):
    result = shop.run("diff", "--format", "json", *arguments)
    assert result.returncode in (0, 1), result.stderr
    return sorted((kernel["name"].split("(")[0], kernel["change"]) for kernel in json.loads(result.stdout)["kernels"])


def spilling(shop):
    return shop.compile(KERNELS / "pitfalls/launch-bounds-spill.cu", 90, *targets(("80", "90")))


@pytest.mark.parametrize("flags", [[], ["-lineinfo", "-rdc=true"]])
def test_a_rebuild_in_another_folder_is_identical(shop, tmp_path, flags):
    for folder in (tmp_path / "old", tmp_path / "new" / "deeper"):
        folder.mkdir(parents=True)
        (folder / "k.cu").write_text(EVERYTHING)
        nvidia("nvcc", "-arch=sm_90", "-cubin", *flags, folder / "k.cu", "-o", folder / "k.cubin")
    assert (tmp_path / "old/k.cubin").read_bytes() != (tmp_path / "new/deeper/k.cubin").read_bytes()
    assert_exit(shop.run("diff", tmp_path / "old", tmp_path / "new"), 0, "2 functions: 2 identical")


@pytest.mark.parametrize(("old", "new"), [("2, 3, 4}", "2, 3, 5}"), ("9, 11", "9, 12"), ("%d", "%x"), ("0.1", "0.3")])
def test_the_same_instructions_on_other_data_have_changed(shop, old, new):
    builds = [shop.compile(source, 80) for source in (EVERYTHING, EVERYTHING.replace(old, new))]
    assert changes(shop, *builds, "-k", "talk") == [("talk", "changed")]


# V is 1 in the old build and 2 in the new. The instructions stay the same.
BESIDE_THE_CODE = """#define KERNEL extern "C" __global__ void
struct Node { const Node* next; int value; };
__device__ Node last = {nullptr, V}, middle = {&last, 0};
__constant__ const Node* chain = &middle;
KERNEL chained(int* x) { *x = chain->next->value; }
__device__ Node steady_last = {nullptr, 7}, steady = {&steady_last, 0};
KERNEL untouched(int* x) { *x = steady.next->value; }
KERNEL after_nul(char* x) { *x = (V == 1 ? "a\\0b" : "a\\0c")[*x]; }
KERNEL like_a_path(char* x) { *x = (V == 1 ? "01/a.h" : "98/a.h")[*x]; }
namespace v1 { __device__ int count; }
namespace v2 { __device__ int count; }
KERNEL versioned(int* x) { *x = V == 1 ? v1::count : v2::count; }
KERNEL __cluster_dims__(2 * V, 1, 1) clustered(int* x) { *x = 0; }
KERNEL __launch_bounds__(128, 1, 2 * V) bounded(int* x) { *x = 0; }
KERNEL __block_size__((32 * V, 2 / V, 1)) shaped(int* x) { *x = 0; }
"""


def test_what_pointers_reach_and_what_a_launch_needs_count(shop):
    builds = [shop.compile(BESIDE_THE_CODE, 90, f"-DV={version}") for version in (1, 2)]
    assert [name for name, change in changes(shop, *builds) if change != "changed"] == ["untouched"]
    assert_exit(shop.run("diff", *builds), 1, "chain holds other values", r'"a\x00c"', "clusters of 4x1x1")


def test_pointers_are_followed_round_a_cycle(shop, tmp_path):
    # nvcc refuses a cycle within one file.
    common = "struct Node { const Node* next; int value; }; extern __device__ Node ring, far;"
    near = "__device__ Node ring = {&far, 0}; __global__ void k(int* x) { *x = ring.next->value; }"
    sources = [shop.write(common + text, ".cu") for text in (near, "__device__ Node far = {&ring, V};")]
    builds = [tmp_path / "1.cubin", tmp_path / "2.cubin"]
    for build in builds:
        nvidia("nvcc", "-arch=sm_90", "-rdc=true", "-dlink", "-cubin", f"-DV={build.stem}", *sources, "-o", build)
    assert_exit(shop.run("diff", *builds), 1, "ring holds other values")


def test_a_finding_that_moves_into_a_loop_is_over_the_limit(shop):
    loop = "\n#pragma unroll 1\nfor (int i = 0; i < n; ++i)"
    builds = [
        shop.compile(f"__global__ void k(float* x, int n, int i) {{ {head} x[i * n] *= 0.3; }}") for head in ("", loop)
    ]
    assert_exit(shop.run("diff", *builds, "--limit", "findings=0"), 1, "fp64-in-float in loops 0 -> 1")


@pytest.mark.parametrize(("name", "text"), [("k.cubin", ""), ("k.o", ""), ("k.fatbin", "oid sha256:4d7a")])
def test_a_broken_file_in_a_folder_is_not_passed_over(shop, tmp_path, name, text):
    shutil.copy(shop.compile(SCALE), tmp_path)
    (tmp_path / name).write_text(text)
    assert_exit(shop.run("diff", tmp_path, tmp_path), 2, name, "rebuild it")


def test_limits_let_a_kernel_go_unless_told_otherwise(shop):
    builds = [shop.compile(text) for text in (SCALE + "__global__ void gone(int* x) { *x = 1; }", SCALE)]
    assert_exit(shop.run("diff", *builds, "--limit", "spills=0"), 0, "1 removed")
    assert_exit(shop.run("diff", *builds, "--limit", "spills=0", "--fail-on", "removed"), 1, "1 fails")


def test_a_change_in_a_callee_changes_its_caller(shop):
    source = "__device__ __noinline__ int f(int x) { return x * 3; } __global__ void k(int* x) { *x = f(*x); }"
    builds = [shop.compile(text, 90, "-rdc=true") for text in (source, source.replace("3", "5"))]
    assert changes(shop, *builds, "-k", "k") == [("k", "changed")]


def test_listings_of_either_tool_equal_their_binary(shop):
    binary = shop.compile(EVERYTHING, suffix=".cubin")
    listings = [shop.write(nvidia(*command, binary), ".sass") for command in (["cuobjdump", "-sass"], ["nvdisasm"])]
    for pair in ([binary, listings[0]], [listings[1], binary], listings):
        assert_exit(shop.run("diff", *pair), 0, "2 functions: 2 identical")


def test_equal_bytes_need_no_decoder(shop, tmp_path):
    binary = shop.compile(EVERYTHING)
    lacking = {"SASSERT_NVDISASM": shutil.which("false"), "SASSERT_CACHE_DIR": str(tmp_path)}
    assert_exit(shop.run("diff", binary, binary, environment=lacking), 0, "2 identical")


def test_versioned_namespaces_pair(shop):
    old, new = (shop.compile(f"namespace lib {{ inline namespace {v} {{ {SCALE} }} }}") for v in ("v1_2", "v1_3"))
    assert changes(shop, old, new) == [("lib::v1_3::scale", "identical")]


@pytest.mark.parametrize(
    ("source", "hint"),
    [(SCALE.replace("scale", "triple"), "renamed to triple?"), (f"namespace ops {{ {SCALE} }}", "moved to ops?")],
)
def test_a_rename_is_suggested_and_can_be_accepted(shop, source, hint):
    old, new = shop.compile(SCALE), shop.compile(source)
    assert_exit(shop.run("diff", old, new), 1, f"scale (sm_90) removed; {hint}", "1 added and 1 removed")
    for rename in ("likely", "scale=*"):
        assert_exit(shop.run("diff", old, new, "--rename", rename), 0, "1 identical")
    assert_exit(shop.run("diff", old, new, "--limit", "spills=0"), 2, "--rename")


def test_one_kernel_on_two_architectures(shop):
    result = shop.run("diff", spilling(shop), "-k", "good", "--arch", "80,90")
    assert_exit(result, 1, "good (sm_80 -> sm_90) changed")


def test_the_listing_has_source_lines(shop):
    old, new = (shop.write("\n" + text, ".cu") for text in (SCALE, SCALE.replace("3.0f", "5.0f")))
    lines = shop.run("diff", old, new, "--arch", "90").stdout.splitlines()
    (removed,) = [line for line in lines if line.startswith("  -")]
    (added,) = [line for line in lines if line.startswith("  +")]
    assert "FMUL" in removed and ", 3 " in removed and removed.endswith(f"{old.name}:2")
    assert "FMUL" in added and ", 5 " in added and added.endswith(f"{new.name}:2")


@pytest.mark.parametrize(
    ("options", "status", "phrase"),
    [
        (["-k", "good", "-k", "bad", "--fail-on", "never"], 0, "1 changed"),
        (["-k", "good", "-k", "bad", "--limit", "spills=0"], 1, "is over the limit spills=0"),
        (["-k", "good", "-k", "bad", "--limit", "cycles=10%"], 1, "is over the limit cycles=10%"),
        (["-k", "good", "-k", "bad", "--limit", "spills=1000,registers=0"], 0, "1 changed"),
        (["-k", "bad", "-k", "good", "--limit", "spills=0"], 0, "1 changed"),
        (["-k", "bad", "-k", "good", "--limit", "occupancy=10"], 1, "occupancy 75% -> 50%"),
        (["-k", "bad", "-k", "good", "--limit", "spill=0"], 2, "one of registers, spills"),
        (["-k", "bad", "-k", "good", "--limit", "spills=-1"], 2, "by how much"),
        (["-k", "bad", "-k", "god"], 2, "good"),
        (["-k", "bad"], 2, "give OLD and NEW"),
    ],
)
def test_thresholds_decide_the_status(shop, options, status, phrase):
    assert_exit(shop.run("diff", spilling(shop), "--arch", "90", *options), status, phrase)


@pytest.mark.parametrize("body", ["x[i] = x[i] * FACTOR", "v = v * FACTOR + 1", "v += x[i] * FACTOR"])
def test_less_unrolling_hides_no_slowdown(shop, body):
    def build(unrolling, factor):
        loop = f"#pragma unroll {unrolling}\nfor (int i = 0; i < 4096; ++i) {body.replace('FACTOR', factor)};"
        return shop.compile(f"__global__ void k(float* x, float v) {{\n{loop} x[-1] = v; }}")

    # A conversion to or from a double has an eighth of the rate of a float's product.
    result = shop.run("diff", build(16, "0.1f"), build(2, "0.1"), "--limit", "cycles=10%")
    assert_exit(result, 1, "(for 0.125x the old trip's work)", "over the limit cycles=10%")


def test_the_worst_change_comes_first(shop):
    source = "".join(SCALE.replace("scale", name) for name in "abc")
    worse = SCALE.replace("scale", "a").replace("3.0f", "5.0f") + SCALE.replace("scale", "b").replace("3.0f", "0.1")
    result = shop.run("diff", shop.compile(source), shop.compile(worse + SCALE.replace("scale", "c")))
    assert [line.split()[0] for line in result.stdout.splitlines()[:2]] == ["b", "a"]


def test_two_toolkits_give_one_screen(shop, tmp_path):
    old = tmp_path / "old.cubin"
    assert tool("nvcc", 70) != tool("nvcc", 90)
    nvidia("nvcc", "-arch=sm_90", "-cubin", KERNELS / "idioms.cu", "-o", old, arch=70)
    result = shop.run("diff", old, shop.compile(KERNELS / "idioms.cu", suffix=".cubin"))
    lines = result.stdout.splitlines()
    assert result.returncode in (0, 1) and 2 < len(lines) <= 24 and max(map(len, lines)) <= 120
    assert "added" not in result.stdout and "removed" not in result.stdout
