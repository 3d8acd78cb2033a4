"""`sassert ptx`, and the probes' verification. Neither needs a GPU."""

import json
import re
import shlex
from collections import defaultdict

import pytest
from harness import ROOT, assert_exit, nvidia, tool

SAMPLE = ["add.s32", "fma.rn.f32", "fma.rn.f16x2", "fma.rn.f64", "popc.b64", "bfind.u32", "div.s64", "setp.lt.f32"]
SAMPLE += ["cvt.rn.f32.f64", "shfl.sync.idx.b32", "bar.sync", "atom.global.add.u32", "memory.l2", "ld.shared.b32"]


def forms(shop, command, *arguments, **options):
    result = shop.run(command, "--format", "json", *arguments, **options)
    assert_exit(result, 0)
    return json.loads(result.stdout)["forms"]


def opcodes(lines):
    return [re.sub(r"^@\S+ ", "", line).split()[0] for line in lines]


def test_the_probes_of_each_group_are_verified_for_sm_90(shop):
    """Every fifth that an H100 ran. `sassert bench --dry-run --arch 90` verifies them all, in minutes."""
    groups = defaultdict(list)
    for form in json.loads((ROOT / "data/h100.bench.json").read_text())["forms"]:
        if form["status"] == "measured":
            groups[form["group"]].append(form["form"])
    sample = {name for names in groups.values() for name in names[::5]}
    # The glob brings forms that sm_90 lacks, which cannot be asked for by name.
    found = forms(shop, "bench", "--dry-run", "--arch", 90, *sorted(sample), "add.*")
    assert sample <= {form["form"] for form in found if form["status"] == "verified"}
    assert any(form["status"] == "absent" for form in found)
    for form in found:
        if form["status"] == "absent":
            assert re.search("requires .target sm_100|not supported on .target", form["reason"]), form
    verified = {form["group"] for form in found if form["status"] == "verified"}
    assert verified == {form["group"] for form in forms(shop, "ptx", "--list")}


@pytest.mark.parametrize("arch", [70, 75, 80, 86, 100, 120])
def test_a_sample_is_verified_elsewhere(shop, arch):
    found = forms(shop, "bench", "--dry-run", "--arch", arch, *SAMPLE)
    assert {
        form["form"]: (form["status"], form["reason"]) for form in found if form["form"] in SAMPLE
    } == dict.fromkeys(SAMPLE, ("verified", ""))


# Each edit is made to every kernel that has more than one link.
@pytest.mark.parametrize(
    ("edit", "reason"),
    [
        (r"/^\$section1:/{n;/fma/d}", "ptxas made"),
        (r"/^\$section1:/{n;s/fma.rn/fma.rz/}", "ptxas added FFMA.RZ"),
        (r"/^\$section1:/{n;s/fma.rn.f32 \([^,]*\),[^;]*;/& ex2.approx.ftz.f32 \1, \1;/}", "ptxas added MUFU"),
    ],
)
def test_a_changed_probe_gives_no_number(shop, tmp_path, edit, reason):
    result = shop.run("bench", "--dry-run", "--arch", 90, "fma.rn.f32 %d, %a, %b, %c", **meddling(tmp_path, edit))
    assert_exit(result, 2, "cannot time fma.rn.f32")
    assert "unverified" in result.stdout and reason in result.stdout


def meddling(folder, edit):
    """Options for a run whose ptxas first edits its input with sed."""
    wrapper = folder / "ptxas"
    wrapper.write_text(f"""#!/bin/sh
for last; do :; done
[ -f "$last" ] && sed -i {shlex.quote(edit)} "$last"
exec {shlex.quote(str(tool("ptxas")))} "$@"
""")
    wrapper.chmod(0o755)
    return {"environment": {"SASSERT_PTXAS": str(wrapper), "SASSERT_CACHE_DIR": str(folder / "cache")}}


@pytest.mark.parametrize(
    ("form", "statement"),
    [
        ("popc.b64", "popc.b64 r, x"),
        ("brev.b64", "brev.b64 x, x"),
        ("bfind.s32", "bfind.s32 r, r"),
        ("slct.b32.s32", "slct.b32.s32 r, r, s, t"),
        ("sin.approx.f32", "sin.approx.f32 r, r"),
    ],
)
def test_the_lowering_is_what_a_plain_kernel_has(shop, form, statement):
    def work(lines):
        rest = ("LD", "ULDC", "ST", "IMAD.MOV", "MOV", "NOP", "EXIT", "BRA")
        return sorted(opcode.replace("IMAD.IADD", "IADD3") for opcode in opcodes(lines) if not opcode.startswith(rest))

    kernel = f""".version 8.0\n.target sm_90\n.address_size 64\n.entry k(.param .u64 at) {{
        .reg .b64 p, x; .reg .b32 r, s, t, u; ld.param.u64 p, [at];
        ld.global.v4.b32 {{r, s, t, u}}, [p]; ld.global.b64 x, [p+16]; {statement};
        st.global.b32 [p+4], r; st.global.b64 [p+8], x; }}"""
    listing = nvidia("cuobjdump", "-sass", shop.compile(shop.write(kernel, ".ptx"), suffix=".cubin"))
    [found] = forms(shop, "ptx", form, "--arch", 90)
    assert work(found["sass"]) == work(re.findall(r"/\*[0-9a-f]{4}\*/ +(.*?) ?;", listing))


def test_kinds_of_lowering_and_their_cost(shop):
    popc, wide, divide = forms(shop, "ptx", "popc.b32", "popc.b64", "div.s64", "--arch", 90)
    assert [form["lowering"] for form in (popc, wide, divide)] == ["instruction", "sequence", "call"]
    assert "div_s64" in divide["routines"][0]["name"]
    assert round(popc["latency"]) == 17 and "H100" in popc["measured_on"]["gpu"]
    [constant] = popc["variants"]
    assert (constant["status"], constant["latency"]) == ("folded", None)
    assert constant["sass"][0].endswith(hex((12345).bit_count()))


def test_figures_stay_with_their_architecture_and_code(shop):
    assert [form["latency"] for form in forms(shop, "ptx", "popc.b32", "--arch", "80,120")] == [None, None]
    table = (ROOT / "data/h100.bench.json").read_text().replace("POPC R", "BREV R")
    result = shop.run("ptx", "popc.b32", "--arch", 90, "--table", shop.write(table, ".json"))
    assert_exit(result, 0, "that was other code than ptxas")


def test_a_sequence_of_ones_own(shop):
    [found] = forms(shop, "ptx", "mul.f32 %t, %a, %b;\n add.f32 %d, %t, %c;", "--arch", 90)
    assert (found["form"], opcodes(found["sass"])) == ("mul.f32+add.f32", ["FFMA"])
    rows = shop.write("[mine]\nlg2.approx.ftz.f32 %t, %a; ex2.approx.ftz.f32 %d, %t with name=there-and-back\n", ".txt")
    [found] = forms(shop, "bench", "--dry-run", "--arch", 90, "--forms", rows)
    assert (found["form"], found["status"]) == ("there-and-back", "verified")


@pytest.mark.parametrize(
    ("pasted", "wanted"),
    [
        (
            "// begin inline asm\r\nmul.f32 %f3, %f1, %f2; // product\r\n\r\n.loc 1 2 3\r\nadd.f32 %f5, %f3, %f4; ",
            "FFMA",
        ),
        ("{\n.reg .f32 t;\nmul.f32 t, %1, %2;\nadd.f32 %0, t, %3;\n}", "FFMA"),
        ("vote.sync.ballot.b32 %r1, %p1, -1;", "VOTE.ANY"),
        ("shfl.sync.bfly.b32 %r5|%p1, %r1, 16, 31, -1;", "SHFL.BFLY"),
        ("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0,%1,%2,%3}, [%4];", "LDSM.16.M88.4"),
        ("mov.u64 %0, %%clock64;", "CS2R"),
        ("cp.async.ca.shared.global [%r1], [%rd1], 16;", r"LDGSTS.E.128 .*\.64\]"),
        ("@%p1 bra L; add.f32 %f1, %f1, %f2; L:", r"@!P\d FADD (R\d+), (\1, R\d+|R\d+, \1)$"),
        ("@%p add.f32 %a, %a, %b; mul.f32 %d, %a, %c", r"@P\d FADD (R\d+), (\1, R\d+|R\d+, \1);FMUL .*\1"),
    ],
)
def test_ptx_as_it_is_pasted(shop, pasted, wanted):
    [found] = forms(shop, "ptx", pasted, "--arch", 90)
    assert re.search(wanted, ";".join(found["sass"])), found["sass"]


def test_figures_follow_the_row_but_not_its_names(shop):
    rows = ["atom.global.add.u32 %r1,[%rd1],%r2;", "atom.global.add.u32 %d, [%a], %b with stride=0"]
    assert [forms(shop, "ptx", row, "--arch", 90)[0]["status"] for row in rows] == ["measured", "unmeasured"]


@pytest.mark.parametrize(
    ("arguments", "phrase"),
    [
        (["ptx", "popcnt"], "did you mean 'popc'"),
        (["ptx", "popc.b33", "--arch", 90], "did you mean 'popc.b32'"),
        (["ptx", "redux.sync.add.u32", "--arch", 75], "exists since sm_80"),
        (["ptx", "cvt.rn.satfinite.f16.f32", "--arch", 70], "exists since sm_75"),
        (["ptx", "tex.2d"], "needs a texture"),
        (["ptx", "popc.b32", "--arch", 60], "sm_70 and later"),
        (["ptx", "add.s32 %d, %a", "--arch", 90], "Arguments mismatch"),
        (["ptx", "sqrt.f32", "--arch", 90], "sqrt.approx.f32"),
        (["ptx", "{ .reg .b32 t; popc.b32 t, %a; }", "--arch", 90], "it has no result"),
        (["ptx", "mov.b64 %d, {%a, %b}", "--arch", 90], "assumed: %d:b64 %a:b64"),
        (["ptx"], "name a form"),
        (["bench", "mine.json"], "`bench --from`"),
        (["bench", "--dry-run", "--arch", 80, "*.f32x2"], "exists since sm_100"),
        (["bench", "--dry-run"], "needs one architecture"),
    ],
)
def test_bad_requests(shop, arguments, phrase):
    assert_exit(shop.run(*arguments), 2, phrase)
