"""Proves what CUDA code compiles to."""

from sassert._core import Error
from sassert._input import Input, assert_passes
from sassert._results import Block, Code, Event, Instruction, Kernel, Launch, Loop, Match, Operand, Report, Result

__all__ = [
    "Block",
    "Code",
    "Error",
    "Event",
    "Input",
    "Instruction",
    "Kernel",
    "Launch",
    "Loop",
    "Match",
    "Operand",
    "Report",
    "Result",
    "assert_passes",
]
