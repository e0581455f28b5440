"""Reads what `dtexl study` wrote, and derives the quantities that the tables show."""

import csv
import json
import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path


class PaperError(Exception):
    """Its message names the place and the way out."""


def quotient(top: float, bottom: float) -> float:
    return top / bottom if bottom else math.nan


def arithmetic_mean(values: Iterable[float]) -> float:
    held = list(values)
    return quotient(sum(held), len(held))


def geometric_mean(values: Iterable[float]) -> float:
    return math.exp(arithmetic_mean(math.log(value) if value else -math.inf for value in values))


@dataclass(frozen=True)
class Run:
    totals: dict[str, float]
    config: dict[str, float | str]
    frames: list[int]
    warmup: int

    @staticmethod
    def read(folder: Path) -> "Run":
        results = json.loads((folder / "results.json").read_text(encoding="utf-8"))
        frames = results["frames"]
        return Run(
            results["totals"],
            results["config"],
            [frame["frame"] for frame in frames],
            sum(frame["warmup"] for frame in frames),
        )

    def per(self, top: str, bottom: str) -> float:
        return quotient(self.totals[top], self.totals[bottom])

    def per_frame(self, counter: str) -> float:
        return self.totals[counter] / (len(self.frames) - self.warmup)

    @property
    def cores(self) -> int:
        return int(self.config["gpu.cores"])

    def program_length(self) -> float:
        return self.per("shader.alu_ops", "shader.fragments") + self.per(
            "shader.texture_ops", "shader.fragments"
        )

    def texels_per_pixel(self) -> float:
        return self.per("texture.density_32nds", "texture.reads") / 32

    def l2_utilisation(self) -> float:
        peak_per_cycle = float(self.config["l2.banks"]) / float(self.config["l2.interval_cycles"])
        return self.per("l2.accesses", "cycles") / peak_per_cycle

    def occupancy(self) -> float:
        return self.per("shader.resident_cycles", "cycles") / self.cores

    def core_share(self, state: str) -> float:
        return arithmetic_mean(self.per(f"core{core}.{state}_cycles", "cycles") for core in range(self.cores))

    def quad_imbalance(self) -> float:
        return self._imbalance("shader.busiest_quads", "shader.quads")

    def time_imbalance(self) -> float:
        return self._imbalance("shader.slowest_cycles", "shader.subtile_cycles")

    def _imbalance(self, most: str, total: str) -> float:
        if self.config["scheduler.dispatch"] == "tiles":
            return math.nan  # no tile is shared
        return self.cores * self.per(most, total) - 1


Quantity = Callable[[Run], float]


class Experiment:
    """One study. A machine is named by its cells in the `label_columns` of summary.csv, joined by "/"."""

    def __init__(self, out: Path, name: str, label_columns: tuple[str, ...] = ("variant",)) -> None:
        self.name = name
        self.machines: dict[str, list[Run]] = {}
        workloads = []
        summary = out / f"paper-{name}" / "summary.csv"
        with summary.open(encoding="utf-8", errors="replace", newline="") as file:
            for row in csv.DictReader(file):
                machine = "/".join(row[column] for column in label_columns)
                if row["status"] != "ok":
                    raise PaperError(
                        f"{summary}: {row['workload']} failed on {machine}, and a mean without it "
                        "would mislead; run the studies again"
                    )
                workloads.append(row["workload"])
                self.machines.setdefault(machine, []).append(Run.read(out / row["folder"]))
        self.workloads = list(dict.fromkeys(workloads))
        self.first = next(iter(self.machines))

    # Each list below has a value for each workload.

    def values(self, machine: str, quantity: Quantity) -> list[float]:
        return [quantity(run) for run in self.machines[machine]]

    def ratios(self, machine: str, counter: str, reference: str = "") -> list[float]:
        """The reference is the first machine, unless it is given."""
        pairs = zip(self.machines[machine], self.machines[reference or self.first], strict=True)
        return [quotient(run.totals[counter], other.totals[counter]) for run, other in pairs]

    def speed_ups(self, machine: str, reference: str = "") -> list[float]:
        return self.ratios(reference or self.first, "time_us", machine)


class Paper:
    def __init__(self, out: Path) -> None:
        self.headline = Experiment(out, "headline")
        self.groupings = Experiment(out, "groupings", ("scheduler.grouping",))
        self.mappings = Experiment(out, "mappings")
        self.ideals = Experiment(out, "ideals")
        self.sensitivity = Experiment(out, "sensitivity", ("case", "variant"))
        self.modern = Experiment(out, "modern")
        self.experiments = [
            self.headline, self.modern, self.groupings, self.mappings, self.ideals, self.sensitivity
        ]
