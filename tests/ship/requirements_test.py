"""Checks that every test that docs/requirements.md names is in the sources."""

import re
from pathlib import Path

TESTS = Path(__file__).resolve().parents[1]

sources = "".join(file.read_text() for file in TESTS.rglob("*_test.cpp"))
real = set(re.findall(r"TEST(?:_[FP])?\(\s*(\w+),\s*(\w+)\)", sources))
real |= {("Faults", name) for name in re.findall(r"class (\w+)", (TESTS / "faults/faults_test.py").read_text())}
for file in TESTS.rglob("CMakeLists.txt"):
    real |= set(re.findall(r"add_test\(NAME (\w+)\.(\w+)", file.read_text()))
rows = [line for line in (TESTS.parent / "docs/requirements.md").read_text().splitlines() if line.startswith("| ")]

assert rows
for row in rows:
    named = set(re.findall(r"`(\w+)\.(\w+)`", row))
    assert named or row == "| Requirement | Tests |", f"no test is named in {row}"
    assert named <= real, f"there is no test {named - real}"
