"""The rule `narrow-exec`: a matrix instruction runs while EXEC may have some of the wave's lanes off.

EXEC is followed as the set of instructions whose narrowing is in force. A narrowing by a condition that is the same in
all lanes is none: it skips the code, or leaves every lane on.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from .code import Finding, Function
from .flow import CALLS
from .instruction import Instruction, Kind
from .lane_values import ALL_BITS, DOUBTFUL, UNIFORM, Value, evaluate, merge
from .matrix import product_of
from .registers import END, EXEC, VCC, VECTOR, numbers_of, registers_in

Narrowings = frozenset[int]
_MASK_OPERATION = re.compile(
    r"s_(mov|and|or|xor|andn2|and_not1|orn2|or_not1|not|cselect)(_saveexec|_wrexec)?_b(?:32|64)"
)


class State(NamedTuple):
    exec: Narrowings
    values: dict[int, Value]
    """By register number. Those left out are uniform."""
    saved: dict[int, Narrowings]
    """For each scalar register that holds lanes to switch on again: what EXEC is then."""


def _join(first: State, second: State) -> State:
    values = dict(first.values)
    for number in {number for number, _ in first.values.items() ^ second.values.items()}:
        a, b = first.values.get(number, UNIFORM), second.values.get(number, UNIFORM)
        if a.varying or b.varying:
            values[number] = Value(a.varying | b.varying, a.certain or b.certain)
        else:
            values.pop(number, None)
    saved = {**first.saved, **{number: was | first.saved.get(number, was) for number, was in second.saved.items()}}
    return State(first.exec | second.exec, values, saved)


@cache
def _operand(text: str) -> tuple[tuple[int, ...], Value]:
    """An operand's registers, and its value if it has none."""
    is_number = re.fullmatch(r"-?(0x[0-9a-f]+|0|[1-9]\d*)", text)
    return numbers_of(registers_in(text)), Value(constant=int(text, 0) & ALL_BITS) if is_number else UNIFORM


class _Analysis:
    def __init__(self, function: Function) -> None:
        self.function = function
        self.exec: Narrowings = frozenset()
        self.values: dict[int, Value] = {}
        self.saved: dict[int, Narrowings] = {}
        self.conditions: dict[int, Value] = {}
        self.exec_of_product: dict[int, Narrowings] = {}

    def read(self, operand: str) -> Value:
        numbers, value = _operand(operand)
        if len(numbers) == 1:
            return self.values.get(numbers[0], UNIFORM)
        varying = [self.values[number] for number in numbers if self.values.get(number, UNIFORM).varying]
        return merge(varying, max(part.varying for part in varying)) if varying else value

    def saved_in(self, operand: str) -> Narrowings | None:
        return next((self.saved.get(number) for number in _operand(operand)[0]), None)

    def write(self, numbers: tuple[int, ...], value: Value, saved: Narrowings | None = None) -> None:
        for number in numbers:
            if value == UNIFORM:
                self.values.pop(number, None)
            else:
                self.values[number] = value
            if saved is None:
                self.saved.pop(number, None)
            else:
                self.saved[number] = saved

    def narrow(self, position: int, wider: Narrowings, condition: Value) -> None:
        self.exec = wider
        if condition.varying:
            self.conditions[position] = merge((condition, self.conditions.get(position, UNIFORM)))
            self.exec |= {position}

    def narrowed_since(self, wider: Narrowings) -> Value:
        return merge([self.conditions[position] for position in self.exec - wider])

    def run(self, block: int, entry: State) -> State:
        self.exec, self.values, self.saved = entry.exec, dict(entry.values), dict(entry.saved)
        for position in self.function.graph.positions(block):
            instruction = self.function.instructions[position]
            if instruction.kind is Kind.MATRIX:
                self.exec_of_product[position] = self.exec
                self.write(numbers_of(instruction.writes), DOUBTFUL)
            elif not instruction.writes:
                continue
            elif instruction.kind is Kind.VECTOR:
                self.run_vector(position, instruction)
            elif instruction.kind is not Kind.SCALAR:
                # A load gives all lanes the same if they have one address. So does a shuffle from one lane.
                inputs = instruction.operands[1 : 2 if "bpermute" in instruction.opcode else None]
                differs = "atomic" in instruction.opcode or any(self.read(operand).varying for operand in inputs)
                self.write(numbers_of(instruction.writes), DOUBTFUL if differs else UNIFORM)
            elif operation := _MASK_OPERATION.fullmatch(instruction.opcode.replace("movk_i", "mov_b")):
                self.run_mask(position, instruction, operation[1], saves=bool(operation[2]))
            elif instruction.opcode in CALLS:
                self.write(numbers_of(registers_in("v[0:31]")), DOUBTFUL)
            else:
                self.write(numbers_of(instruction.writes), UNIFORM)
        return State(self.exec, self.values, self.saved)

    def run_vector(self, position: int, instruction: Instruction) -> None:
        if instruction.opcode in ("v_writelane_b32", "v_readlane_b32") and instruction.operands[2].isdigit():
            # The compiler spills scalar registers to single lanes. Each such lane counts as a register.
            output, source, lane = instruction.operands
            if instruction.opcode == "v_writelane_b32":
                self.write((END * (int(lane) + 1) + _operand(output)[0][0],), self.read(source), self.saved_in(source))
            else:
                slot = END * (int(lane) + 1) + _operand(source)[0][0]
                self.write(_operand(output)[0], self.values.get(slot, UNIFORM), self.saved.get(slot))
            return
        results = []
        for part in instruction.parts or (instruction,):
            sources = [self.read(operand) for operand in part.operands[part.outputs :]]
            if "cndmask" in part.opcode and len(sources) == 2:
                sources.append(self.values.get(numbers_of(VCC)[0], UNIFORM))
            elif "mac_" in part.opcode:
                sources.append(self.read(part.operands[0]))
            results.append((part, evaluate(part, sources, self.function.wave_size)))
        for part, value in results:
            if part.writes & EXEC:
                self.narrow(position, self.exec, value)
            for operand, result in zip(part.operands[: part.outputs], (value, UNIFORM)):
                self.write(_operand(operand)[0], result)

    def run_mask(self, position: int, instruction: Instruction, name: str, saves: bool) -> None:
        """The compiler's idioms for `if`, `else` and loops, and the arithmetic on masks between them."""
        output, *inputs = instruction.operands
        others = [operand for operand in inputs if not operand.startswith("exec")]
        values = [self.read(operand) for operand in others]
        saved = next((was for was in map(self.saved_in, others) if was is not None), None)
        condition, before = merge(values), self.exec
        if not instruction.writes & EXEC:
            if len(others) < len(inputs):
                # `exec ^ saved` is the lanes of an `else`. Other uses of EXEC start from it afresh.
                saved = saved if name == "xor" and saved is not None else before
                condition = merge((condition, self.narrowed_since(saved)))
            self.write(_operand(output)[0], values[0] if name == "mov" and values else condition, saved)
        elif others == ["-1"] or name == "or":
            # Lanes come back on. If their origin is lost, as in a spill to memory, all are taken to.
            self.exec = saved or frozenset()
            if saves and others == ["-1"]:
                self.write(_operand(output)[0], UNIFORM, before)
            elif saves:
                self.write(_operand(output)[0], merge([self.conditions[at] for at in before - self.exec]), self.exec)
        elif name == "mov":
            self.narrow(position, saved or frozenset(), condition)
        elif saves and name in ("andn2", "and_not1"):  # An `else`.
            self.narrow(position, saved or frozenset(), condition)
            self.write(_operand(output)[0], condition, saved)
        else:
            self.narrow(position, before, condition)
            if saves:
                self.write(_operand(output)[0], UNIFORM, before)
            elif name != "and" and others:  # The lanes that have left a loop, or those that took the `if`.
                self.write(_operand(others[0])[0], condition, before - {position})


def _has_older_input(function: Function, product: int, narrowing: int) -> bool:
    """Whether any of a matrix instruction's A and B, or what they are computed from, dates from before `narrowing`."""
    code, graph = function.instructions, function.graph
    followed: dict[int, int] = {}
    paths = [(position, product_of(code[product], function.family).inputs) for position in graph.before(product)]
    while paths:
        position, wanted = paths.pop()
        wanted &= ~followed.get(position, 0)
        if not wanted:
            continue
        if position == narrowing:
            return True
        followed[position] = followed.get(position, 0) | wanted
        instruction = code[position]
        if instruction.writes & wanted:
            wanted = wanted & ~instruction.writes | (
                instruction.reads & VECTOR if instruction.kind is Kind.VECTOR else 0
            )
        paths += [(earlier, wanted) for earlier in graph.before(position)]
    return False


def check_exec_mask(function: Function) -> Iterator[Finding]:
    if not function.matrix_positions:
        return
    graph = function.graph
    relevant = graph.reaching(graph.block_of[position] for position in function.matrix_positions)
    if not any(function.instructions[at].writes & EXEC for block in relevant for at in graph.positions(block)):
        return
    analysis = _Analysis(function)
    thread_index = numbers_of(registers_in("v0" if function.is_kernel else "v31"))[0]
    graph.solve(State(frozenset(), {thread_index: Value(function.wave_size - 1)}, {}), analysis.run, _join, relevant)
    reported: set[int] = set()
    for product, narrowings in sorted(analysis.exec_of_product.items()):
        for narrowing in sorted(narrowings - reported):
            # A doubtful condition is the author's own if the product's inputs are loaded under it too.
            if analysis.conditions[narrowing].certain or _has_older_input(function, product, narrowing):
                reported.add(narrowing)
                yield Finding("narrow-exec", product, f"runs with lanes switched off by {function.cite(narrowing)}")
                break
