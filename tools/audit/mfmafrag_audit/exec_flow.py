"""Follows EXEC, the mask that switches lanes off, through a function.

EXEC is followed as the set of instructions whose narrowing is in force. A narrowing by a condition that is the same in
all lanes is none: it skips the code, or leaves every lane on.
"""

from __future__ import annotations

import re
from functools import cache
from typing import NamedTuple

from .block_shape import RowEvidence, thread_index
from .code import Function
from .flow import CALLS
from .instruction import Instruction, Kind
from .lane_values import (
    ALL_BITS,
    DIFFERENT,
    DOUBTFUL,
    UNIFORM,
    Value,
    either,
    evaluate,
    loaded_from,
    number,
    part_of,
    uniform_result,
    with_half,
)
from .registers import END, EXEC, SCALAR, VCC, numbers_of, registers_in

Narrowings = frozenset[int]
_MASK_OPERATION = re.compile(
    r"s_(mov|and|or|xor|andn2|and_not1|orn2|or_not1|not|cselect)(_saveexec|_wrexec)?_b(?:32|64)"
)
_HALVES = {".l": 0, ".h": 16}
_SELECTS = {"WORD_0": (0, 16), "WORD_1": (16, 16), **{f"BYTE_{byte}": (8 * byte, 8) for byte in range(4)}}
_MOST_DOUBTFUL = 16
"""More doubtful narrowings at once are dropped, so that a state does not grow with the code."""


class State(NamedTuple):
    exec: Narrowings
    values: dict[int, Value]
    """By register number. Those left out are uniform."""
    saved: dict[int, Narrowings]
    """For each scalar register that holds lanes to switch on again: what EXEC is then."""


def _join(first: State, second: State) -> State:
    values = dict(first.values)
    for register in {register for register, _ in first.values.items() ^ second.values.items()}:
        values[register] = either((first.values.get(register, UNIFORM), second.values.get(register, UNIFORM)))
        if values[register] == UNIFORM:
            del values[register]
    saved = {register: was | first.saved.get(register, was) for register, was in second.saved.items()}
    return State(first.exec | second.exec, values, {**first.saved, **saved})


@cache
def _operand(text: str) -> tuple[tuple[int, ...], Value]:
    """An operand's registers, and its value if it has none."""
    is_number = re.fullmatch(r"-?(0x[0-9a-f]+|0|[1-9]\d*)", text)
    return numbers_of(registers_in(text)), number(int(text, 0)) if is_number else UNIFORM


def _as_mask(value: Value) -> Value:
    return value if value.constant in (None, 0, ALL_BITS) else DIFFERENT


class ExecFlow:
    def __init__(self, function: Function, blocks: set[int]) -> None:
        self.function = function
        self.exec: Narrowings = frozenset()
        self.values: dict[int, Value] = {}
        self.saved: dict[int, Narrowings] = {}
        self.conditions: dict[int, Value] = {}
        """Of each narrowing."""
        self.exec_at: dict[int, Narrowings] = {}
        """At each matrix instruction and call."""
        self.evidence = RowEvidence(function)
        index = {_operand(name)[0][0]: value for name, value in thread_index(function).items()}
        function.graph.solve(State(frozenset(), index, {}), self.run, _join, blocks)

    def read(self, operand: str) -> Value:
        """The first register stands for all. The compiler leaves rubbish in a high half that it has no use for."""
        registers, value = _operand(operand)
        return self.values.get(registers[0], UNIFORM) if registers else value

    def read_data(self, operand: str) -> Value:
        """As a number, such as a ballot, a mask is the same in all lanes."""
        value = self.read(operand)
        return UNIFORM if value.may_differ and registers_in(operand) & SCALAR else value

    def saved_in(self, operand: str) -> Narrowings | None:
        return next((self.saved.get(register) for register in _operand(operand)[0]), None)

    def write(self, registers: tuple[int, ...], value: Value, saved: Narrowings | None = None) -> None:
        for register in registers:
            if value == UNIFORM:
                self.values.pop(register, None)
            else:
                self.values[register] = value
            if saved is None:
                self.saved.pop(register, None)
            else:
                self.saved[register] = saved

    def write_lanes(self, registers: tuple[int, ...], value: Value) -> None:
        """Lanes that are off keep what they had."""
        self.write(registers, DIFFERENT if self.splits_wave(self.exec) else value)

    def splits_wave(self, narrowings: Narrowings) -> bool:
        return any(self.conditions[position].certain for position in narrowings)

    def narrow(self, position: int, wider: Narrowings, condition: Value) -> None:
        self.exec = wider
        condition = _as_mask(condition)
        if condition.may_differ and not self.splits_wave(wider) and (condition.certain or len(wider) < _MOST_DOUBTFUL):
            self.conditions[position] = either((condition, self.conditions.get(position, UNIFORM)))
            self.exec |= {position}

    def condition_of(self, narrowings: Narrowings) -> Value:
        return either([self.conditions[position] for position in narrowings])

    def run(self, block: int, entry: State) -> State:
        self.exec, self.values, self.saved = entry.exec, dict(entry.values), dict(entry.saved)
        for position in self.function.graph.positions(block):
            instruction = self.function.instructions[position]
            if instruction.kind is Kind.MATRIX:
                self.exec_at[position] = self.exec
                self.write(numbers_of(instruction.writes), DIFFERENT)
            elif not instruction.writes:
                continue
            elif instruction.kind is Kind.VECTOR:
                self.run_vector(position, instruction)
            elif instruction.kind is not Kind.SCALAR:
                self.write_lanes(numbers_of(instruction.writes), self.loaded(instruction))
            elif operation := _MASK_OPERATION.fullmatch(instruction.opcode.replace("movk_i", "mov_b")):
                self.run_mask(position, instruction, operation[1], saves=bool(operation[2]))
            elif instruction.opcode in CALLS:
                self.exec_at[position] = self.exec
                self.write(numbers_of(registers_in("v[0:31]")), DOUBTFUL)
            else:
                sources = [self.read(each) for each in instruction.operands[0 if "k_" in instruction.opcode else 1 :]]
                self.write(numbers_of(instruction.writes), uniform_result(instruction.opcode, sources))
        return State(self.exec, self.values, self.saved)

    def loaded(self, instruction: Instruction) -> Value:
        if re.search("atomic|_rtn", instruction.opcode):
            return DIFFERENT
        inputs = instruction.operands[1 : 2 if "bpermute" in instruction.opcode else None]
        value = loaded_from([self.read_data(operand) for operand in inputs])
        # Each lane has its own stack, where all may keep the same value.
        has_stack = self.function.scratch or not self.function.is_kernel
        may_agree = re.search("permute|swizzle|^flat_" if has_stack else "permute|swizzle", instruction.opcode)
        return value._replace(certain=False) if may_agree else value

    def run_vector(self, position: int, instruction: Instruction) -> None:
        if instruction.opcode in ("v_writelane_b32", "v_readlane_b32") and instruction.operands[2].isdigit():
            # The compiler spills scalar registers to single lanes. Each such lane counts as a register.
            output, source, lane = instruction.operands
            if instruction.opcode == "v_writelane_b32":
                self.write((END * (int(lane) + 1) + _operand(output)[0][0],), self.read(source), self.saved_in(source))
            else:
                slot = END * (int(lane) + 1) + _operand(source)[0][0]
                self.write(
                    _operand(output)[0], self.values.get(slot, UNIFORM)._replace(constant=None), self.saved.get(slot)
                )
            return
        for part, value in [(part, self.result(part)) for part in instruction.parts or (instruction,)]:
            if part.writes & EXEC:
                self.narrow(position, self.exec, value)
            for operand, result in zip(part.operands[: part.outputs], (value, UNIFORM)):
                if operand[-2:] in _HALVES:
                    result = with_half(self.read(operand), result, _HALVES[operand[-2:]])
                (self.write if registers_in(operand) & SCALAR else self.write_lanes)(_operand(operand)[0], result)

    def result(self, instruction: Instruction) -> Value:
        inputs = instruction.operands[instruction.outputs :]
        sources = [self.read_data(operand) for operand in inputs]
        for index, operand in enumerate(inputs):
            if operand[-2:] in _HALVES:
                sources[index] = part_of(sources[index], _HALVES[operand[-2:]], 16)
            elif instruction.modifiers and (part := _SELECTS.get(instruction.modifier(f"src{index}_sel", ""))):
                sources[index] = part_of(sources[index], *part)
        if "cndmask" in instruction.opcode:
            sources[2:] = [
                _as_mask(self.read(inputs[2]) if inputs[2:] else self.values.get(numbers_of(VCC)[0], UNIFORM))
            ]
        elif "mac_" in instruction.opcode:
            sources.append(self.read(instruction.operands[0]))
        value = evaluate(instruction, sources, self.function.wave_size)
        self.evidence.note(instruction, sources, value)
        # Waves are made of consecutive threads, so the bits of `x` tell all about a flattened index.
        return value._replace(by_row=0) if value.is_flattened else value

    def run_mask(self, position: int, instruction: Instruction, name: str, saves: bool) -> None:
        """The compiler's idioms for `if`, `else` and loops, and the arithmetic on masks between them."""
        output, *inputs = instruction.operands
        others = [operand for operand in inputs if not operand.startswith("exec")]
        values = [self.read(operand) for operand in others]
        saved = next((was for was in map(self.saved_in, others) if was is not None), None)
        condition, before = values[0] if len(values) == 1 else either(values), self.exec
        if not instruction.writes & EXEC:
            if len(others) < len(inputs):
                # `exec ^ saved` is the lanes of an `else`. Other uses of EXEC start from it afresh.
                saved = saved if name == "xor" and saved is not None else before
                lanes = DIFFERENT if self.splits_wave(before) else self.condition_of(before - saved)
                condition = either((_as_mask(condition), lanes))
            elif name != "mov" and not condition.may_differ:
                condition = uniform_result(instruction.opcode, values)
            self.write(_operand(output)[0], condition, saved)
        elif others == ["-1"] or name == "or":
            # Lanes come back on. If their origin is lost, as in a spill to memory, all are taken to.
            self.exec = saved or frozenset()
            if saves and others == ["-1"]:
                self.write(_operand(output)[0], UNIFORM, before)
            elif saves:
                self.write(_operand(output)[0], self.condition_of(before - self.exec), self.exec)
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
