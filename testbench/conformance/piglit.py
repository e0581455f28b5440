#!/usr/bin/python3 -B
"""Runs piglit's OpenGL and OpenGL ES tests on dtexl, and counts those that softpipe passes.

The whole set exits with 1 if a group misses its target; a part of it does so at any new failure.
"""

import argparse
import os
import re
import subprocess
import sys
from pathlib import Path

from catalog import Test, find_piglit, read_tests
from runner import Journal, Runner, dtexl, softpipe
from score import Judgement, Verdict, judge, meets_targets, read_expectations, report

SAMPLE_STRIDE = 41
SKIP_STATUS = 77  # What ctest is told to take as a skip.


def positive(text: str) -> int:
    if int(text) < 1:
        raise ValueError
    return int(text)


def pattern(text: str) -> re.Pattern[str]:
    try:
        return re.compile(text)
    except re.error as error:
        raise argparse.ArgumentTypeError(f'"{text}" is no regular expression: {error}') from error


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="./run piglit", description=__doc__)
    parser.add_argument("pattern", nargs="?", type=pattern,
                        help="only tests whose name matches this regular expression")
    parser.add_argument("--failed", action="store_true", help="only tests that failed when they last ran")
    parser.add_argument("--sample", action="store_true", help=f"only one test in {SAMPLE_STRIDE}")
    parser.add_argument("-v", "--verbose", action="store_true", help="show each failure's command and output")
    parser.add_argument("-j", "--jobs", type=positive, default=len(os.sched_getaffinity(0)), metavar="N",
                        help="tests to run at once. Default: one for each CPU")
    parser.add_argument("--timeout", type=positive, default=300, metavar="SECONDS",
                        help="for each test. Default: %(default)s")
    parser.add_argument("--dtexl", type=Path, required=True, metavar="PROGRAM",
                        help="the program to test; results are kept beside it. ./run gives this")
    return parser.parse_args()


def package_version(name: str) -> str:
    return subprocess.check_output(("dpkg-query", "--show", "--showformat=${Version}\n", name),
                                   text=True).split()[0]


def main() -> int:
    arguments = parse_arguments()
    piglit = find_piglit()
    if not piglit:
        print("piglit is not installed; ./run piglit installs Debian's package", file=sys.stderr)
        return SKIP_STATUS
    program = arguments.dtexl.resolve()
    versions = f"mesa-{package_version('libgl1-mesa-dri')}_piglit-{package_version('piglit')}"
    reference = Journal(program.parent / "piglit" / versions / "softpipe.jsonl")
    ours = Journal(reference.path.with_name("dtexl.jsonl"))
    expected = read_expectations()

    def judged(test: Test) -> Judgement:
        return judge(test, reference.results[test.name], ours.results.get(test.name), expected)

    tests = read_tests(piglit)[::SAMPLE_STRIDE if arguments.sample else 1]
    if arguments.pattern:
        tests = [test for test in tests if arguments.pattern.search(test.name)]
        if not tests:
            print(f'error: no test matches "{arguments.pattern.pattern}"; a name is like '
                  '"spec@!opengl 1.1@read-front"', file=sys.stderr)
            return 2
    if arguments.failed:
        tests = [test for test in tests if test.name in ours.results and test.name in reference.results
                 and judged(test).verdict == Verdict.FAILED]
        if not tests:
            print("No failure is on record.")
            return 0

    runner = Runner(piglit, arguments.jobs, arguments.timeout)
    # A time-out says more about the host than about softpipe, so that test is tried again.
    runner.run(softpipe(), [test for test in tests if reference.status(test) in (None, "timeout")], reference)
    runner.run(dtexl(program), [test for test in tests if reference.status(test) == "pass"], ours)

    judgements = [judged(test) for test in tests]
    failures = [each for each in judgements if each.verdict == Verdict.FAILED]
    if arguments.verbose:
        for failure in failures:
            result = ours.results[failure.test.name]
            print(f"== {failure.test.name}\n{result.command}\n{result.output}")
    print(report(judgements))
    if all(each.verdict == Verdict.NOT_COUNTED for each in judgements):
        print(f"error: softpipe passes none of these tests; see {reference.path}", file=sys.stderr)
        return 1
    if arguments.pattern or arguments.failed or arguments.sample:
        return 0 if all(failure.known for failure in failures) else 1
    return 0 if meets_targets(judgements) else 1


if __name__ == "__main__":
    try:
        sys.exit(main())
    except KeyboardInterrupt:
        sys.exit(130)
