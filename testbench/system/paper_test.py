"""Runs the paper's script on tiny workloads. Usage: paper_test.py DTEXL [unittest's arguments]"""

import csv
import json
import math
import re
import shutil
import subprocess
import sys
import tempfile
import tomllib
import unittest
from collections.abc import Callable
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
DTEXL = str(Path(sys.argv.pop(1)).resolve())
WORKLOADS = ["builtin:fill", "builtin:shader"]
TINY = [
    "--quick",
    "--set",
    "screen.width=96",
    "--set",
    "screen.height=64",
    *(f"--workload={w}" for w in WORKLOADS),
]


def paper(*words: str | Path) -> subprocess.CompletedProcess[str]:
    script = ROOT / "platform/report/paper/paper.py"
    return subprocess.run(
        [sys.executable, "-B", script, DTEXL, *words], capture_output=True, encoding="utf-8"
    )


def rows(summary: str, title: str) -> dict[str, list[str]]:
    """A section's table, by first cell. Of rows with the same one, the last is kept."""
    section = summary.partition(f"## {title}\n")[2].partition("\n## ")[0]
    cells = [
        [cell.strip() for cell in line.split("|")[1:-1]] for line in section.splitlines() if line[:1] == "|"
    ]
    return {row[0]: row[1:] for row in cells[2:]}


class PaperScript(unittest.TestCase):
    scratch: Path
    summary: str

    @classmethod
    def setUpClass(cls) -> None:
        cls.scratch = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        outcome = paper(*TINY, "-o", cls.scratch / "ran")
        assert outcome.returncode == 0, outcome.stderr
        cls.summary = outcome.stdout

    def setUp(self) -> None:
        self.out = self.scratch / self._testMethodName
        shutil.copytree(self.scratch / "ran", self.out)

    def points(self, study: str) -> list[dict[str, str]]:
        with (self.out / f"paper-{study}/summary.csv").open(newline="") as file:
            return list(csv.DictReader(file))

    def summary_with(self, counters: Callable[[str, dict[str, str]], dict[str, float]]) -> str:
        """The summary once each run has the counters that are given for its workload and config."""
        for file in self.out.glob("runs/*/results.json"):
            results = json.loads(file.read_text())
            results["totals"] |= counters(results["workload"]["name"], results["config"])
            file.write_text(json.dumps(results))
        return paper("--no-run", "-o", self.out).stdout

    def test_the_studies_use_the_whole_suite(self) -> None:
        studies = [ROOT / f"configs/studies/paper-{name}.toml" for name in ("headline", "modern")]
        listed = [name for study in studies for name in tomllib.loads(study.read_text())["workloads"]]
        suite = re.findall(
            r"^workloads=\((.*?)\)", (ROOT / "platform/study/suite.sh").read_text(), re.S | re.M
        )
        self.assertEqual(listed, [f"../../captures/{name}.dtx" for name in suite[0].split()])

    def test_the_summary_is_saved_and_has_every_experiment(self) -> None:
        self.assertEqual((self.out / "paper.md").read_text(encoding="utf-8"), self.summary)
        for title, count in [
            ("The named configs", 6),
            ("Modern renderers", 2),
            ("Groupings", 10),
            ("Mappings", 10),
            ("Sensitivity", 20),
        ]:
            self.assertEqual(len(rows(self.summary, title)), count, title)
        self.assertEqual(rows(self.summary, "Mappings")["upper-bound"][-1], "100.0%")

    def test_each_case_is_against_its_own_baseline(self) -> None:
        first, second = (
            float(point["speed_up"])
            for point in self.points("sensitivity")
            if (point["variant"], point["case"]) == ("dtexl", "LPDDR4")
        )
        self.assertEqual(rows(self.summary, "Sensitivity")["LPDDR4"][1], f"{math.sqrt(first * second):.3f}×")

    def test_figures_match_a_hand_count(self) -> None:
        def counters(workload: str, config: dict[str, str]) -> dict[str, float]:
            coarse = config["scheduler.grouping"] == "cg-square"
            share = 1 if not coarse else 0.25 if workload == "builtin:fill" else 0.64
            return {
                "l2.accesses": 400 * share,
                "time_us": share,
                "energy.gpu_uj": 9 if coarse else 10,
                "cycles": 1000,
                "shader.quads": 100,
                "shader.busiest_quads": 30,
                "shader.resident_cycles": 20000,
                "texture.density_32nds": 48,
                "texture.reads": 3,
            }

        summary = self.summary_with(counters)
        table = rows(summary, "The paper's figures beside ours")
        # builtin:shader has 8 arithmetic and 2 texture instructions.
        self.assertEqual(table["builtin:shader"], ["-36.0%", "+56.2%", "-10.0%", "+0.0%", "10.0", "0.50"])
        self.assertEqual(table["Arithmetic mean"][:2], ["-55.5%", "+178.1%"])
        self.assertEqual(table["Geometric mean"][:2], ["-60.0%", "+150.0%"])
        self.assertEqual(table["The paper's mean"][:3], ["-46.8%", "+19.3%", "-6.3%"])
        self.assertEqual(rows(summary, "Caches and memory")["builtin:fill"][7], "10.0%")  # of a line a cycle
        cores = rows(summary, "The cores' time")["builtin:fill"]
        self.assertEqual((cores[1], cores[6]), ("5.0", "20.0%"))

    def test_claims_can_hold_and_can_fail(self) -> None:
        def verdicts(as_published: list[str]) -> list[tuple[str, str]]:
            def counters(workload: str, config: dict[str, str]) -> dict[str, float]:
                coarse = config["scheduler.grouping"].startswith("cg-")
                flipped = config["scheduler.assignment"] != "const"
                coupled = config["pipeline.barriers"] == "coupled"
                if workload not in as_published:
                    return {"l2.accesses": 100, "shader.busiest_quads": 10, "time_us": 8 if coarse else 10}
                return {
                    "l2.accesses": 100 - 30 * coarse - 10 * flipped,
                    "shader.busiest_quads": 10 + coarse,
                    "time_us": 8 if coarse and not coupled else 10,
                }

            return [
                (row[0], row[-1]) for row in rows(self.summary_with(counters), "The paper's claims").values()
            ]

        self.assertEqual(verdicts(WORKLOADS), [("holds", "2 of 2")] * 5)
        self.assertEqual(verdicts(WORKLOADS[:1]), [("does not hold", "1 of 2")] * 5)
        self.assertEqual(verdicts([]), [("does not hold", "0 of 2")] * 5)

    def test_a_failed_point_gives_no_summary(self) -> None:
        file = self.out / "paper-ideals/summary.csv"
        file.write_text(file.read_text().replace(",ok,", ",failed,", 1))
        outcome = paper("--no-run", "-o", self.out)
        self.assertEqual((outcome.returncode, outcome.stdout), (2, ""))
        self.assertIn("builtin:fill failed on baseline", outcome.stderr)

    def test_only_what_is_between_markers_is_refreshed(self) -> None:
        page = self.out / "page.md"
        page.write_text("Before\n<!-- paper:ideals -->\nstale\n<!-- /paper -->\nAfter\n")
        ideals = self.summary.partition("## Ideals\n")[2].partition("## ")[0]
        for _ in range(2):
            self.assertEqual(paper("--no-run", "-o", self.out, "--update", page).returncode, 0)
            self.assertEqual(
                page.read_text("utf-8"), f"Before\n<!-- paper:ideals -->\n{ideals}<!-- /paper -->\nAfter\n"
            )

    def test_bad_markers_are_refused_before_any_run(self) -> None:
        page = self.out / "page.md"
        for text, message in [
            ("Text\n", "has no markers"),
            ("\n<!-- paper:ideal -->\n<!-- /paper -->\n", 'page.md:2: there is no table "ideal"'),
            (
                "<!-- paper:ideals -->\nText\n<!-- paper:energy -->\n<!-- /paper -->\n",
                "page.md:1: this marker is not",
            ),
            ("<!-- /paper -->\n", "page.md:1: this marker closes nothing"),
        ]:
            page.write_text(text)
            outcome = paper(*TINY, "-o", self.out / "new", "--update", page)
            self.assertEqual((outcome.returncode, page.read_text()), (2, text))
            self.assertIn(message, outcome.stderr)
        self.assertFalse((self.out / "new").exists())


if __name__ == "__main__":
    unittest.main()
