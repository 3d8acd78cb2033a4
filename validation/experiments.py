"""Loops that each settle one question about the SM. No compiler would write them."""

from collections.abc import Iterator

from validation.assembler import Op, program

# With d, a and b for registers. Those that end in * have no fixed latency.
FORMS = {
    "fadd": "FADD R{d}, R{a}, R{b}",
    "imad": "IMAD.IADD R{d}, R{a}, 0x1, R{b}",
    "imad_wide": "IMAD.WIDE.U32 R{d}, R{a}, R{b}, RZ",
    "viadd": "VIADD R{d}, R{a}, 0x20",
    "lop3": "LOP3.LUT R{d}, R{a}, R{b}, RZ, 0x3c, !PT",
    "fmnmx": "FMNMX R{d}, R{a}, R{b}, !PT",
    "hadd2": "HADD2 R{d}, R{a}, R{b}",
    "hadd2_f32": "HADD2.F32 R{d}, -RZ, R{a}.H0_H0",
    "hfma2_mma": "HFMA2.MMA R{d}, R{a}, 1, 1, R{b}",
    "dadd": "DADD R{d}, R{a}, R34",
    "hmma": "HMMA.16816.F32 R{d}, R32, R36, R{d}",
    "uiadd3": "UIADD3 UR10, -UR10, UR12, URZ",
    "umov": "UMOV UR4, URZ",
    "mufu": "MUFU.EX2 R{d}, R{a}*",
    "shfl": "SHFL.BFLY PT, R{d}, R{a}, 0x1, 0x1f*",
    "redux": "REDUX.SUM UR6, R{a}*",
    "ldc": "LDC R{d}, c[0x0][0x220]*",
    "lds": "LDS R{d}, [R48]*",
    "lds_128": "LDS.128 R{d}, [R50]*",
    "lds_128_common": "LDS.128 R{d}, [R47]*",
    "ldg": "LDG.E R{d}, desc[UR4][R52.64]*",
}
BARRIER = Op("BAR.SYNC.DEFER_BLOCKING 0x0", 6)

Experiment = tuple[str, list[Op]]


def one(form: str, index: int = 0, stall: int = 1, writes: int = 5) -> Op:
    text = FORMS[form].format(d=4 * (index % 8), a=32, b=33)
    return Op(text[:-1], stall, writes=writes) if text.endswith("*") else Op(text, stall)


def adds(count: int, stall: int = 1, yields: bool = False) -> list[Op]:
    return [Op(f"FADD R{40 + i % 4}, R{40 + i % 4}, 1", stall, yields) for i in range(count)]


def scheduling() -> Iterator[Experiment]:
    for stall in (1, 2, 4):
        for yields in (False, True):
            yield f"stall_{stall}{'_yield' * yields}", program(adds(61, stall, yields))
    for alignment in (0, 6, 7):
        yield f"branch_to_place_{alignment}", program(adds(29), alignment=alignment)
    yield "jumps", program([*adds(6), Op("BRA", 5, jump=2), *adds(1)] * 4)
    yield "reconvergence", program([Op("BSSY B0,", jump=8), *adds(6), Op("BSYNC B0", 5)] * 4)
    for length in (317, 381, 1533, 3069):
        yield f"code_of_{length + 3}", program(adds(length))
    for form in ("fadd", "lds"):
        yield f"barrier_then_{form}", program([*adds(20), BARRIER, one(form, stall=6)] * 4 + adds(40))


def banks() -> Iterator[Experiment]:
    for name, sources in {"three": "R16, R18, R20", "two": "R16, R18, R21", "repeated": "R16, R16, R16"}.items():
        yield f"bank_{name}", program([Op(f"FFMA R{i % 16}, {sources}") for i in range(60)])
    for name, second in {"one_bank": 2, "two_banks": 3}.items():
        pair = [Op("FADD R0, R16, 1"), Op(f"FADD R{second}, R17, 1", 4)]
        yield f"forward_{name}", program([*pair, Op(f"FADD R5, R0, R{second}", 4)] * 12)
    for stall in (1, 2):
        yield f"reuse_stall_{stall}", program([Op(f"FFMA R{i % 16}, R16, R18, R20", stall, reuse=3) for i in range(60)])


def units() -> Iterator[Experiment]:
    for form, text in FORMS.items():
        yield f"only_{form}", program([one(form, i) for i in range(48)])
        yield f"{form}_among_adds", program([op for i in range(4) for op in (one(form, i), *adds(15))])
        for other in ("lds",) if text.endswith("*") else ("imad", "lop3", "hfma2_mma"):
            if other != form:
                yield f"{form}_with_{other}", program([one((form, other)[i % 2], i) for i in range(48)])
        if text.endswith("*"):
            yield f"await_{form}", program([one(form, stall=2, writes=0), Op("FADD R40, R40, 1", waits=1)] * 8)
    for form, counts in {"mufu": (2, 3, 4), "ldg": (10, 12, 16)}.items():
        for count in counts:
            yield f"burst_of_{count}_{form}", program([one(form, i) for i in range(count)] + adds(20, 15, True))


def experiments() -> dict[str, list[Op]]:
    return dict([*scheduling(), *banks(), *units()])
