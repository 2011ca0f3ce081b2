"""Prints the build targets that `ctest ARGS...` needs, so that `./dev test -R PATTERN` builds no others.

python select_targets.py BUILD_FOLDER ARGS...

A C++ test's name is known to ctest only once its program is built, so the names are read from the sources.
"""

import argparse
import json
import re
import subprocess
from collections.abc import Iterator
from pathlib import Path

TESTS = Path(__file__).resolve().parent


def test_names(source: str) -> Iterator[str]:
    """As ctest will show them, less the value that a parameterised test's name ends in."""
    prefixes = {suite: f"{prefix}/" for prefix, suite in re.findall(r"INSTANTIATE_TEST_SUITE_P\((\w+), (\w+)", source)}
    for suite, name in re.findall(r"^(?:TEST|RC_GTEST)\w*\(\s*(\w+),\s*(\w+)", source, re.MULTILINE):
        yield f"{prefixes.get(suite, '')}{suite}.{name}"


def targets_for(pattern: str, build: str) -> set[str]:
    targets = {
        "_".join(("test", *file.parent.relative_to(TESTS).parts))
        for file in TESTS.rglob("*_test.cpp")
        if any(re.search(pattern, name) for name in test_names(file.read_text()))
    }
    listed = subprocess.check_output(["ctest", "--test-dir", build, "--show-only=json-v1", "-R", pattern])
    for test in json.loads(listed)["tests"]:
        program = Path(test.get("command", ["test_"])[0]).name
        if not program.startswith("test_"):
            targets.add("meshsmith_programs")  # The test is a script, which runs them.
        elif program != "test_":
            targets.add(program)
    return targets


parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
parser.add_argument("build")
parser.add_argument("-R", "--tests-regex")
arguments, _ = parser.parse_known_args()
needed = targets_for(arguments.tests_regex, arguments.build) if arguments.tests_regex else set()
print("\n".join(sorted(needed or {"all"})))
