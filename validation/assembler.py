"""Writes sm_90 loops with chosen registers and scheduling bits, from the instructions that donors.cu compiles to."""

import re
from dataclasses import dataclass, replace

REGISTER = re.compile(r"\bR(\d+)\b")
GUARD = re.compile(r"^@(!?)P([0-6T]) ")
LISTED = re.compile(r"/\*[0-9a-f]{4,}\*/\s+(.*?) *;\s*/\* 0x(\w+) \*/\s*/\* 0x(\w+) \*/")
REGISTER_FIELDS = (16, 24, 32, 64)
NO_SCOREBOARD = 7


@dataclass(frozen=True)
class Op:
    """The target of a branch is `jump` instructions after it."""

    text: str
    stall: int = 1
    yields: bool = False
    writes: int = NO_SCOREBOARD
    reads: int = NO_SCOREBOARD
    waits: int = 0
    reuse: int = 0
    jump: int | None = None


def put(word: int, first: int, bits: int, value: int) -> int:
    mask = (1 << bits) - 1
    return word & ~(mask << first) | (value & mask) << first


def shape_of(text: str) -> str:
    text = GUARD.sub("", text).replace(".reuse", "")
    return REGISTER.sub("R", re.sub(r"^(BRA|BSSY B0,) 0x\w+$", r"\1", text))


def marked(op: Op) -> str:
    """Its text with .reuse, for an instruction whose sources are all registers."""
    first, *sources = op.text.replace("R255", "RZ").split(", ")
    return ", ".join([first, *(text + ".reuse" * (op.reuse >> at & 1) for at, text in enumerate(sources))])


def in_order(*texts: str) -> list[Op]:
    """Each waits until the one before it is done."""
    scoreboard = {True: 0, False: NO_SCOREBOARD}
    return [Op(text, 15, True, writes=scoreboard[text.startswith(("LD", "S2R"))], waits=63) for text in texts]


# R0 to R47 and P0 are the experiment's own. R48, R49 and R50 are shared addresses 4, 8 and 16 bytes apart by thread.
# R52 and R54 are global addresses 4 and 16 bytes apart.
PROLOGUE = in_order(
    "S2R R58, SR_TID.X",
    "ULDC.64 UR4, c[0x0][0x208]",
    "LDC.64 R60, c[0x0][0x210]",
    "IMAD.WIDE.U32 R52, R58, 0x4, R60",
    "IADD3 R49, R58, R58, R58",
    "IMAD.IADD R48, R49, 0x1, R58",
    "IMAD.IADD R49, R48, 0x1, R48",
    "IMAD.IADD R50, R49, 0x1, R49",
    "IMAD.WIDE.U32 R54, R48, 0x4, R60",
    "ULDC UR6, c[0x0][0x228]",
    "MOV R59, UR6",
    *(f"IMAD.MOV.U32 R{n}, RZ, RZ, RZ" for n in range(48)),
    "BAR.SYNC.DEFER_BLOCKING 0x0",
    "CS2R R56, SR_CLOCKLO",
)
COUNTER = [Op("ISETP.NE.AND P1, PT, R59, RZ, PT"), Op("IMAD.IADD R59, R59, 0x1, R51")]
EPILOGUE = in_order(
    "CS2R R0, SR_CLOCKLO",
    "MOV R58, R0",
    "MOV R59, R1",
    "S2R R4, SR_TID.X",
    "ULDC.64 UR4, c[0x0][0x208]",
    "LDC.64 R2, c[0x0][0x220]",
    *["IMAD.WIDE.U32 R2, R4, 0x8, R2"] * 2,
    "STG.E.128 desc[UR4][R2.64], R56",
    "EXIT",
)
CLOSING_BRANCH = Op("@P1 BRA", 5)


def program(body: list[Op], branch: Op = CLOSING_BRANCH, alignment: int = 0) -> list[Op]:
    """The loop starts `alignment` instructions into a line of eight."""
    start = in_order("IMAD.MOV.U32 R51, RZ, RZ, RZ", "VIADD R51, R51, 0xffffffff") + PROLOGUE
    start += [Op("NOP")] * ((alignment - len(start)) % 8)
    return [*start, *COUNTER, *body, replace(branch, jump=-len(COUNTER) - len(body)), *EPILOGUE]


class Assembler:
    def __init__(self, cubin: bytes, listing: str) -> None:
        """`listing` is cuobjdump's, of the cubin that donors.cu compiles to."""
        self._cubin = cubin
        self._donors: dict[str, tuple[int, list[int]]] = {}
        for text, low, high in LISTED.findall(listing):
            self._learn(text, int(high + low, 16))
        frame = listing.split("Function : frame")[1].split("Function :")[0]
        code = b"".join(int(high + low, 16).to_bytes(16, "little") for _, low, high in LISTED.findall(frame))
        self._place = cubin.index(code)
        self._room = len(code)

    def _learn(self, text: str, word: int) -> None:
        fields: list[int] = []
        free = REGISTER_FIELDS[1:] if re.search("SETP|FCHK", text) else REGISTER_FIELDS
        for number in map(int, REGISTER.findall(text)):
            fields += [at for at in free if word >> at & 255 == number and at not in fields][:1]
        # An unused field is zero, and so looks like R0.
        is_plain = "0" not in REGISTER.findall(text) or shape_of(text) not in self._donors
        if is_plain and len(fields) == len(REGISTER.findall(text)):
            self._donors[shape_of(text)] = (word, fields)

    def encode(self, op: Op) -> int:
        word, fields = self._donors[shape_of(op.text)]
        for field, number in zip(fields, REGISTER.findall(op.text), strict=True):
            word = put(word, field, 8, int(number))
        guard = GUARD.match(op.text)
        word = put(word, 12, 4, int(guard[2].replace("T", "7")) + 8 * len(guard[1]) if guard else 7)
        if op.jump is not None:
            words = 4 * (op.jump - 1)
            word = put(word, 34, 30, words) if "BSSY" in op.text else put(put(word, 16, 8, words), 34, 48, words >> 8)
        control = op.stall | (not op.yields) << 4 | op.writes << 5 | op.reads << 8 | op.waits << 11 | op.reuse << 17
        return put(word, 105, 21, control)

    def cubin(self, ops: list[Op]) -> bytes:
        """Its kernel `frame` runs these instructions."""
        code = b"".join(self.encode(op).to_bytes(16, "little") for op in ops)
        code += self.encode(Op("BRA", 0, True, jump=0)).to_bytes(16, "little")
        code += self.encode(Op("NOP", 0, True)).to_bytes(16, "little") * ((self._room - len(code)) // 16)
        if len(code) != self._room:
            raise ValueError("the experiment is longer than the kernel that it overwrites")
        return self._cubin[: self._place] + code + self._cubin[self._place + self._room :]

    def listing(self, name: str, ops: list[Op]) -> str:
        """As cuobjdump would print it."""
        lines = [f"Function : {name}", '.headerflags @"EF_CUDA_SM90"']
        for place, op in enumerate(ops):
            high, low = divmod(self.encode(op), 1 << 64)
            target = "" if op.jump is None else f" {16 * (place + op.jump):#x}"
            lines += [f"/*{16 * place:04x}*/ {marked(op)}{target} ; /* {low:#018x} */", f"/* {high:#018x} */"]
        return "\n".join(lines) + "\n"
