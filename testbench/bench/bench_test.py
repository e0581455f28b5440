"""Checks the benchmark's arithmetic, and runs it on tiny inputs. Usage: bench_test.py DTEXL [ARGS...]"""

import contextlib
import dataclasses
import io
import os
import shutil
import sys
import tempfile
import unittest
from pathlib import Path
from unittest import mock

import bench
import bench_sections as sections
from bench_inputs import Trace, outside_files, recorded, write_grid
from bench_measure import BenchError, Cost, measure, measure_once, output_of
from bench_session import Session
from paper_results import PaperError

DTEXL = Path(sys.argv.pop(1)).resolve()
PAGE = Path(__file__).resolve().parents[2] / "docs/speed.md"


def cost(cpu_seconds: float, wall_seconds: float = 1, peak_mib: float = 1) -> Cost:
    return Cost(cpu_seconds, wall_seconds, peak_mib)


def verdicts(report: sections.Report) -> list[str]:
    """Each target's measured value, limit and verdict, as the table shows them."""
    lines = sections.targets_table(report.targets).splitlines()[2:-2]
    return ["; ".join(cell.strip() for cell in line.split("|")[2:-1]) for line in lines]


class Arithmetic(unittest.TestCase):
    def test_traces_are_judged_by_geometric_means_and_by_the_worst(self) -> None:
        softpipe, llvmpipe = cost(10, 20), cost(1)
        fast = sections.TraceCosts("a", 11, 1e6, softpipe, llvmpipe, cost(1), cost(2, 1), cost(1, 1, 2000))
        slow = sections.TraceCosts("b", 11, 1e6, softpipe, llvmpipe, cost(16), cost(18, 9), cost(4))
        self.assertEqual(
            verdicts(sections.traces_report([fast, slow], 2)),
            [
                "0.400×; 0.500×; met",  # √(0.1 × 1.6)
                "0.600×; 0.500×; not met",  # √(0.2 × 1.8)
                "0.150×; 0.333×; met",  # √(0.05 × 0.45)
                "1.800×; 1.000×; not met",
                "2.000×; 1.500×; not met",  # √(1 × 4)
                "2,000 MiB; 1,024 MiB; not met",
            ],
        )

    def test_compare_is_allowed_one_rendering_and_a_tenth_more(self) -> None:
        for spent, expected in [(18.9, "1.050×; 1.100×; met"), (32, "1.778×; 1.100×; not met")]:
            report = sections.comparison_report([("a", cost(2), cost(4), cost(spent))], 8)  # 2 + 8 × 2
            self.assertEqual(verdicts(report), [expected])

    def test_memory_may_grow_with_pixels_but_not_with_frames(self) -> None:
        report = sections.growth_report(
            [("pixels", "a", cost(1), cost(12, 1, 9)), ("frames", "b", cost(2), cost(22, 1, 2))]
        )
        self.assertEqual(
            verdicts(report),
            ["12.000×; 11.000×; not met", "11.000×; 11.000×; met", "2.000×; 1.100×; not met"],
        )
        self.assertIn("not met: 2 of 3", sections.targets_table(report.targets))

    def test_short_runs_are_repeated_for_a_median(self) -> None:
        with mock.patch("bench_measure.measure_once", side_effect=[cost(0.4), cost(0.1), cost(0.9), cost(9)]):
            self.assertEqual(measure("a run", []).cpu_seconds, 0.4)


class Runs(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.enterContext(mock.patch("bench_measure.MOST_REPEATS", 1))
        self.enterContext(mock.patch.dict(os.environ, DTEXL_TEST_DATA=""))
        self.printed = self.enterContext(contextlib.redirect_stdout(io.StringIO()))

    def test_peak_memory_is_that_of_the_one_run(self) -> None:
        self.assertGreater(measure_once([sys.executable, "-c", "b'x' * (64 << 20)"]).peak_mib, 64)
        self.assertLess(measure_once(["true"]).peak_mib, 8)

    def test_a_failed_run_gives_its_message_and_no_time(self) -> None:
        with self.assertRaisesRegex(BenchError, "(?s)status 2.*nothing"):
            measure_once([DTEXL, "info", "builtin:nothing"])

    def test_bad_data_is_refused(self) -> None:
        with mock.patch.dict(os.environ, DTEXL_TEST_DATA=str(self.folder / "absent")):
            self.assertRaisesRegex(BenchError, "no folder", outside_files, "traces", "*.trace")
        (self.folder / "bad.trace").write_text("not a trace")
        self.assertRaisesRegex(BenchError, "bad.trace", Trace.read, "bad", self.folder / "bad.trace")

    def test_the_grid_has_the_triangles_asked_for(self) -> None:
        info = output_of([DTEXL, "info", write_grid(self.folder / "grid.gltf", 5, 3, 2), "--frames=0"])
        self.assertRegex(info, r"primitives +60 ")

    def test_both_sides_draw_every_frame_of_a_trace(self) -> None:
        with Session(DTEXL, self.folder) as session:
            trace = recorded(DTEXL, session.display, self.folder, "effect2d", "64x48", 3)
            session.traces = [trace]
            costs = sections.time_trace(session, trace)
            self.assertEqual((costs.frames, costs.fragments), (3, 3 * 64 * 48))  # It fills the screen once.
            self.assertRegex(session.machine(), "llvmpipe .* of Mesa [0-9].*softpipe of Mesa [0-9]")
            with self.assertRaisesRegex(BenchError, "did not draw all 4 frames"):
                session.mesa("softpipe", dataclasses.replace(trace, frames=4))

            self.assertRegex(sections.opengl(session).text, r"effect2d +\| exec")
            sections.compare(session)
            self.assertEqual(len((session.scratch / "run/summary.csv").read_text().splitlines()), 1 + 8)
            authority = Path(session.display["XAUTHORITY"])
        self.assertFalse(authority.exists() or session.scratch.exists())

    def test_only_runs_the_sections_named(self) -> None:
        bench.main(DTEXL, ["--only", "startup"])
        headings = [line for line in self.printed.getvalue().splitlines() if line.startswith("#")]
        self.assertEqual(headings, ["## Start-up and images", "## Machine", "## Targets"])

    def test_the_manual_has_a_place_for_every_table(self) -> None:
        page = Path(shutil.copy(PAGE, self.folder))
        missed = [sections.Target("a target", 2, 1)]
        made = {
            name: (name, mock.Mock(return_value=sections.Report(f"the table of {name}\n", missed)))
            for name in sections.SECTIONS
        }
        with mock.patch.dict(sections.SECTIONS, made):
            bench.main(DTEXL, ["--update", str(page)])
        text = page.read_text(encoding="utf-8")
        for name in made:
            self.assertIn(f"<!-- bench:{name} -->\n\nthe table of {name}\n\n<!-- /bench -->", text)
        self.assertIn("<!-- bench:machine -->\n\nHardware: ", text)
        self.assertIn(f"Targets not met: {len(made)} of {len(made)}.", text)

    def test_a_bad_marker_is_refused_before_any_run(self) -> None:
        page = self.folder / "page.md"
        page.write_text("<!-- bench:nothing -->\n<!-- /bench -->\n")
        with self.assertRaisesRegex(PaperError, 'page.md:1: there is no table "nothing"'):
            bench.main(DTEXL, ["--update", str(page)])
        self.assertEqual(self.printed.getvalue(), "")


if __name__ == "__main__":
    unittest.main(buffer=True)
