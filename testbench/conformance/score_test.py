#!/usr/bin/python3 -B
"""Tests that no result is counted better than it is."""

import os
import tempfile
import unittest
from pathlib import Path

from catalog import GROUPS, Test
from runner import Gpu, Journal, Result, Runner, interpret
from score import Expectations, Judgement, Verdict, judge, meets_targets, table

TEST = Test("a", GROUPS[0], (), needs_window=False)
EXPECTED = Expectations(["GL_NEW"], {}, {})
PASS = 'PIGLIT: {"result": "pass" }\n'
SKIP = 'PIGLIT: {"result": "skip" }\n'


def subtest(name: str, status: str) -> str:
    return f'PIGLIT: {{"subtest": {{"{name}" : "{status}"}}}}\n'


def result(output: str, exit_status: int = 0) -> Result:
    return interpret(exit_status, output, "")


def verdict(ours: str, reference: str = PASS) -> Verdict:
    return judge(TEST, result(reference), result(ours), EXPECTED).verdict


class Running(unittest.TestCase):
    def test_a_pass_needs_the_word_the_status_and_every_subtest(self) -> None:
        self.assertEqual(result(PASS).status, "pass")
        self.assertEqual(result("").status, "crash")
        self.assertEqual(result(PASS, 2).status, "fail")
        self.assertEqual(result(subtest("x", "fail") + PASS).status, "fail")
        self.assertEqual(result(subtest("x", "pass") + SKIP).status, "pass")

    def test_a_test_that_hangs_is_stopped(self) -> None:
        sleeper = Test("a", GROUPS[0], ("sleep", "100"), needs_window=False)
        direct = Gpu("", lambda opengl, window: ())
        self.assertEqual(Runner(Path(), 1, 1).run_one(direct, sleeper).status, "timeout")

    def test_a_journal_keeps_the_latest_whole_result(self) -> None:
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder) / "journal"
            for name, output in ("a", SKIP), ("a", PASS), ("b", PASS):
                Journal(path).add(name, result(output))
            os.truncate(path, path.stat().st_size - 10)
            self.assertEqual(Journal(path).results, {"a": result(PASS)})


class Scoring(unittest.TestCase):
    def test_only_what_softpipe_passes_is_counted(self) -> None:
        self.assertEqual(verdict(PASS), Verdict.PASSED)
        self.assertEqual(verdict(PASS, reference=SKIP), Verdict.NOT_COUNTED)

    def test_only_a_skip_for_a_later_extension_is_set_apart(self) -> None:
        self.assertEqual(verdict("Test requires GL_NEW\n" + SKIP), Verdict.SET_APART)
        self.assertEqual(verdict("Test requires GL_OLD\n" + SKIP), Verdict.FAILED)
        self.assertEqual(verdict(SKIP), Verdict.FAILED)
        self.assertEqual(verdict("Test requires GL_NEW\n"), Verdict.FAILED)

    def test_a_skipped_subtest_is_a_skip(self) -> None:
        both = subtest("x", "pass") + subtest("y", "pass") + PASS
        self.assertEqual(verdict(subtest("x", "pass") + PASS, reference=both), Verdict.FAILED)

    def test_a_known_failure_still_fails(self) -> None:
        judgement = judge(TEST, result(PASS), result(""), Expectations([], {}, {"a": "why"}))
        self.assertEqual(judgement, Judgement(TEST, Verdict.FAILED, "crash: why", known=True))
        self.assertFalse(judge(TEST, result(PASS), result(""), EXPECTED).known)

    def test_each_group_must_reach_its_own_target(self) -> None:
        others = [Judgement(Test("b", group, (), False), Verdict.PASSED) for group in GROUPS[1:]]

        def one_failure_in(count: int) -> list[Judgement]:
            passes = [Judgement(TEST, Verdict.PASSED)] * (count - 1)
            return [Judgement(TEST, Verdict.FAILED), Judgement(TEST, Verdict.SET_APART), *passes, *others]

        self.assertTrue(meets_targets(one_failure_in(100)))
        self.assertFalse(meets_targets(one_failure_in(99)))
        self.assertFalse(meets_targets(others))
        self.assertRegex(table(one_failure_in(99)), r"GLSL 1.10 +100 +100 +1 +98 +1 +98.9% +99%")


if __name__ == "__main__":
    unittest.main()
