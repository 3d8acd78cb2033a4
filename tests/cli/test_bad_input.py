"""What cannot be judged gives exit 2 and one message with the cause and the way out."""

import random
import subprocess

import pytest
from harness import assert_exit

SOURCE = """
__global__ void add_one(float* x) { *x += 1; }
__global__ void add_two(float* x) { *x += 2; }
"""
CHECK = 'kernel "add_one" { no DADD }'


def assert_refused(result, *phrases):
    assert_exit(result, 2, *phrases)
    assert len(result.stderr.splitlines()) == 1


def test_foreign_files(shop):
    assert_refused(shop.check(CHECK, shop.folder / "absent.o"), "absent.o", "No such file")
    assert_refused(shop.check(CHECK, shop.write("", ".o")), "empty")
    assert_refused(shop.check(CHECK, shop.write("Dear reader,\nhello.\n", ".txt")), "no SASS instructions")
    assert_refused(shop.check(CHECK, shop.write("\x89PNG\0\0", ".png")), "neither a CUDA binary")
    assert_refused(shop.check(CHECK, "/bin/sh"), "no CUDA device code")
    assert_refused(shop.run("check", shop.compile(SOURCE), shop.write(CHECK, ".check")), "SPEC INPUT")


def damageable(shop, suffix):
    if suffix != ".a":
        return shop.compile(SOURCE, suffix=suffix).read_bytes()
    subprocess.run(
        ["ar", "rcs", shop.folder / "two.a", shop.compile(SOURCE, suffix=".o"), shop.compile(SOURCE)], check=True
    )
    return (shop.folder / "two.a").read_bytes()


@pytest.mark.parametrize("suffix", [".cubin", ".fatbin", ".o", ".a"])
def test_truncated_files(shop, suffix):
    whole = damageable(shop, suffix)
    for length in [6, 20, 70, *range(200, len(whole), len(whole) // 23), len(whole) - 9]:
        (shop.folder / "cut").write_bytes(whole[:length])
        assert_refused(shop.check(CHECK, shop.folder / "cut"), "cut")


@pytest.mark.parametrize("suffix", [".cubin", ".fatbin", ".a"])
def test_damaged_files_never_crash(shop, suffix):
    whole = damageable(shop, suffix)
    generator = random.Random(1)
    for _ in range(150):
        damaged = bytearray(whole)
        for _ in range(8):
            damaged[generator.randrange(len(whole))] = generator.randrange(256)
        (shop.folder / "damaged").write_bytes(damaged)
        assert shop.run("ls", shop.folder / "damaged").returncode in (0, 2)


def test_no_machine_code(shop):
    ptx = shop.compile(SOURCE, 90, "-gencode=arch=compute_90,code=compute_90", suffix=".o")
    assert_refused(shop.check(CHECK, ptx), "only PTX", "-arch=sm_90")
    assert_refused(shop.check(CHECK, shop.compile(SOURCE), ptx), "only PTX")
    lto = shop.compile(SOURCE, 90, "-gencode=arch=compute_90,code=lto_90", "-rdc=true", suffix=".o")
    assert_refused(shop.check(CHECK, lto), "only LTO", "linked program")


def test_architectures(shop):
    assert_refused(shop.check(CHECK, shop.compile(SOURCE), "--arch", "90,80"), "sm_80", "only for sm_90")
    assert_refused(shop.check(CHECK, shop.compile(SOURCE), "--arch", "hopper"), "not an architecture")
    assert_refused(shop.check(CHECK, shop.compile(SOURCE, 60)), "sm_60", "sm_70 and later")


def test_kernel_names(shop):
    fatbin = shop.compile(SOURCE)
    assert_refused(shop.check('kernel "add_oen" { no DADD }', fatbin), "did you mean 'add_one'?")
    assert_refused(shop.check('kernels "mul*" { no DADD }', fatbin), "add_one and add_two")
    assert_refused(shop.check('kernel "add_*" { no DADD }', fatbin), "ambiguous", "`kernels`")
    assert_refused(shop.check(CHECK, fatbin, "-k", "add_two"), "nothing is asserted")
    assert_refused(shop.check(CHECK, fatbin, "-k", "add_one", "-k", "add_two"), "nothing is asserted", "add_two")
    assert_refused(shop.check('kernel "add_one" { same as "add_one" }', fatbin), "itself")
    other = shop.compile("__global__ void other() {}", 80)
    assert_refused(shop.check(CHECK, fatbin, other), "on sm_80")


def test_testing_nothing(shop):
    fatbin = shop.compile(SOURCE)
    for check in ['kernel "add_one" { }', 'kernel "add_one" { if sm < 80 { no DADD } }', f"if sm < 80 {{ {CHECK} }}"]:
        assert_refused(shop.check(check, fatbin), "nothing is asserted")
    assert_exit(shop.check('kernel "add_one" { skip "not yet" }', fatbin), 0, "skipped", "not yet")
    assert_exit(shop.check(f'if sm < 80 {{ {CHECK} }} else {{ skip "old only" }}', fatbin), 0, "old only")


def test_a_typo_cannot_make_no_pass(shop):
    fatbin = shop.compile(SOURCE)
    assert_refused(shop.check("no FDAD", fatbin), ":1:4: unknown opcode 'FDAD'; did you mean 'FADD'?")
    assert_refused(shop.check("if sm < 80 { no FDAD } else { no DADD }", fatbin), "FDAD")
    assert_refused(shop.run("grep", "LDG.U61", fatbin), "U16")
    assert_exit(shop.check("no NOVEL.X", "-", stdin="NOVEL.X R0;\nEXIT;\n"), 1, "NOVEL.X R0")


def test_two_wins_over_one(shop):
    result = shop.check('kernel "add_one" { no FADD }\nkernel "absent" { no FADD }', shop.compile(SOURCE))
    assert_exit(result, 2, "absent")
    assert "`no FADD` fails" in result.stdout


def test_missing_tools(shop):
    fatbin = shop.compile(SOURCE)
    assert_refused(shop.check(CHECK, fatbin, environment={"SASSERT_NVDISASM": "/absent"}), "/absent", "pip install")
    assert shop.run("ls", fatbin, environment={"SASSERT_NVDISASM": "/absent"}).returncode == 0
    only_13 = {"SASSERT_NVDISASM": shop.environment["SASSERT_NVDISASM"].split(":")[0]}
    assert_refused(shop.check(CHECK, shop.compile(SOURCE, 70), environment=only_13), "sm_70", "12.9")
    assert_refused(shop.check(CHECK, shop.write(SOURCE, ".cu"), environment={"SASSERT_NVCC": "/bin/true"}), "nvcc")


def test_sources(shop):
    assert_exit(shop.check(CHECK, shop.write("__global__ void k() { oops }", ".cu")), 2, "cannot compile", "oops")
    hostile = shop.folder / "$(touch x).cu"
    hostile.write_text(SOURCE)
    assert_refused(shop.check(CHECK, hostile), "rename it")


def test_output_never_overwrites_an_input(shop):
    spec = shop.write(CHECK, ".check")
    assert_refused(shop.run("check", spec, shop.compile(SOURCE), "-o", spec), "overwrite")
    assert spec.read_text() == CHECK
    assert_refused(shop.run("check", spec, shop.compile(SOURCE), "-o", "/dev/full"), "cannot write")
