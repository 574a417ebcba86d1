"""Checks a fixed-back-end build of port-check: each kernel loops over vector arithmetic, and no other back end is in it.

usage: vector_loops.py avx|neon OBJDUMP BINARY
"""

import re
import subprocess
import sys
from pathlib import Path

# Packed arithmetic and comparisons. Moves and xor are left out, since scalar code uses them too.
VECTOR = {
    "avx": r"v(add|sub|mul|div|min|max|sqrt|cmp\w*)ps\s|vp(add|sub|mul|madd|cmp|min|max)\w+\s",
    "neon": r"(f?(add|sub|mul|div|sqrt|cm\w+)|[su](min|max|mull2?))\s+v\d+\.(4s|8h|16b)",
}
BRANCH = re.compile(r"(j\w+|b|b\.\w+|[ct]bn?z)\s.*?\b([0-9a-f]+) <")


def functions(objdump, binary):
    """Each function's name and its (address, instruction) pairs."""
    command = [objdump, "--disassemble", "--demangle", "--no-show-raw-insn", binary]
    listing = subprocess.run(command, check=True, capture_output=True, text=True).stdout
    for block in listing.split("\n\n"):
        if header := re.match(r"[0-9a-f]+ <(.*)>:", block):
            lines = re.findall(r"^ *([0-9a-f]+):\s+(.*)$", block, re.MULTILINE)
            yield header[1], [(int(address, 16), text) for address, text in lines]


def cycles(successors, members):
    """The strongly connected components of the members that hold a cycle, by Kosaraju's algorithm."""

    def reach(start, edges, seen):
        order, stack = [], [(start, iter(edges[start]))]
        seen.add(start)
        while stack:
            following = next((other for other in stack[-1][1] if other not in seen), None)
            if following is None:
                order.append(stack.pop()[0])
            else:
                seen.add(following)
                stack.append((following, iter(edges[following])))
        return order

    forward = {at: [to for to in successors[at] if to in members] for at in members}
    backward = {at: [] for at in members}
    for at, targets in forward.items():
        for to in targets:
            backward[to].append(at)
    seen, placed = set(), set()
    finished = [at for start in sorted(members) if start not in seen for at in reach(start, forward, seen)]
    components = (set(reach(at, backward, placed)) for at in reversed(finished) if at not in placed)
    return [component for component in components if len(component) > 1]


def loops(code):
    """The addresses in each loop of a function, without those of the loops nested in it."""
    successors = {}
    for (address, text), (following, _) in zip(code, code[1:] + [(None, "")]):
        falls_through = not re.match(r"(jmp|b|br|ret|ud2|brk|int3)(\s|$)", text)
        successors[address] = [following] if falls_through else []
        if branch := BRANCH.match(text):
            successors[address].append(int(branch[2], 16))
    pending = cycles(successors, set(successors))
    while pending:
        loop = pending.pop()
        entries = {to for at, targets in successors.items() if at not in loop for to in targets if to in loop}
        nested = cycles(successors, loop - (entries or {min(loop)}))
        pending += nested
        yield loop.difference(*nested)


def busiest_loop(code, vector):
    """Vector instructions and all instructions, in the loop body that has most of the former."""
    packed = {address for address, text in code if re.match(vector, text)}
    return max(((len(loop & packed), len(loop)) for loop in loops(code)), default=(0, 0))


def main(isa, objdump, binary):
    golden = Path(__file__).parent.parent / "samples/porting/golden.txt"
    kernels = re.findall(r"^kernel:(\w+)", golden.read_text(), re.MULTILINE)
    found = dict(functions(objdump, binary))
    faults = [f"{name} is in the build" for name in found if re.search(r"throng_kernels::.*::avx(2|512)::", name)]
    if not kernels:
        faults.append(f"{golden} names no kernels")
    if busiest_loop(found["core::fmt::write"], VECTOR[isa])[0] != 0:
        faults.append("the check mistakes a scalar loop for a vector one")
    for kernel in kernels:
        code = next((code for name, code in found.items() if name.endswith(f"::from_lanes::{kernel}")), [])
        packed, total = busiest_loop(code, VECTOR[isa])
        print(f"{isa:5}{kernel:20}{packed:5} vector operations in a loop of {total} instructions")
        if packed == 0:
            faults.append(f"{kernel} has no loop with vector arithmetic")
    sys.exit("\n".join(faults) or None)


if __name__ == "__main__":
    main(*sys.argv[1:])
