"""Judges dtexl's results against softpipe's, and reports them."""

import re
import tomllib
from collections import Counter
from dataclasses import dataclass
from enum import Enum, auto
from pathlib import Path

from catalog import GROUPS, Group, Test
from runner import Result


class Verdict(Enum):
    NOT_COUNTED = auto()  # softpipe does not pass it.
    SET_APART = auto()  # Skipped for want of an extension from after OpenGL 2.1.
    PASSED = auto()
    FAILED = auto()


@dataclass(frozen=True)
class Expectations:
    later_extensions: list[str]
    silent_skips: dict[str, str]  # What each wants, by the test's name.
    causes: dict[str, str]  # Of the known failures, by the test's name.


def read_expectations() -> Expectations:
    file = tomllib.loads(Path(__file__).with_name("expectations.toml").read_text())
    return Expectations(file["later_extensions"], file["silent_skips"],
                        {name: failure["cause"] for failure in file["failure"] for name in failure["tests"]})


@dataclass(frozen=True)
class Judgement:
    test: Test
    verdict: Verdict
    reason: str = ""
    known: bool = True


def later_extension_wanted(test: Test, result: Result, expected: Expectations) -> str | None:
    wanted = re.search(r"^Test requires (GL_\w+)$", result.output, re.MULTILINE)
    if not wanted:
        return expected.silent_skips.get(test.name)
    return wanted[1] if wanted[1] in expected.later_extensions else None


def judge(test: Test, reference: Result, ours: Result | None, expected: Expectations) -> Judgement:
    if reference.status != "pass":
        return Judgement(test, Verdict.NOT_COUNTED, reference.status)
    assert ours
    status = ours.status
    if status == "pass":
        if reference.passed_subtests() <= ours.passed_subtests():
            return Judgement(test, Verdict.PASSED)
        status = "skip of a subtest"
    if status.startswith("skip") and (extension := later_extension_wanted(test, ours, expected)):
        return Judgement(test, Verdict.SET_APART, extension)
    cause = expected.causes.get(test.name)
    return Judgement(test, Verdict.FAILED, f"{status}: {cause or 'NEW'}", known=cause is not None)


def tally(judgements: list[Judgement], group: Group) -> Counter[Verdict]:
    return Counter(each.verdict for each in judgements if each.test.group == group)


def meets_targets(judgements: list[Judgement]) -> bool:
    """A group with nothing to count, as when softpipe itself cannot run, has not met its target."""
    def meets(group: Group) -> bool:
        counts = tally(judgements, group)
        passed, failed = counts[Verdict.PASSED], counts[Verdict.FAILED]
        return passed > 0 and 100 * passed >= group.target_percent * (passed + failed)
    return all(map(meets, GROUPS))


def table(judgements: list[Judgement]) -> str:
    rows: list[tuple[object, ...]] = [
        ("Group", "Tests", "softpipe passes", "Set apart", "Pass", "Fail", "Rate", "Target")]
    for group in GROUPS:
        counts = tally(judgements, group)
        passed, failed, apart = counts[Verdict.PASSED], counts[Verdict.FAILED], counts[Verdict.SET_APART]
        # Rounded down, so that a rate never seems to reach what it misses.
        rate = f"{1000 * passed // (passed + failed) / 10}%" if passed + failed else "-"
        rows.append((group.title, counts.total(), passed + failed + apart, apart, passed, failed, rate,
                     f"{group.target_percent}%"))
    return "\n".join("{:<14}{:>6}{:>17}{:>11}{:>6}{:>6}{:>8}{:>8}".format(*row) for row in rows)


def report(judgements: list[Judgement]) -> str:
    sections = [table(judgements)]
    for title, verdict, reason in (
            ("Not counted, because softpipe ran out of time", Verdict.NOT_COUNTED, "timeout"),
            ("Set apart, for want of an extension from after OpenGL 2.1", Verdict.SET_APART, ""),
            ("Failures", Verdict.FAILED, "")):
        lines = [f"  {each.test.name}  ({each.reason})" for each in judgements
                 if each.verdict == verdict and each.reason.startswith(reason)]
        if lines:
            sections.append("\n".join([f"{title}:", *lines]))
    return "\n\n".join(sections)
