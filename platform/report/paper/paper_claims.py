"""The paper's qualitative claims, each judged by one ratio for each workload."""

from dataclasses import dataclass

from paper_markdown import table, times
from paper_results import Paper, Quantity, geometric_mean, quotient

# A difference below this counts as none.
MARGIN = 0.01
# "Little" speed: about a quarter of the gain that the paper reports for DTexL.
LITTLE = 0.05

FLIPPED_AND_CONSTANT = [
    ("z-order flip", "z-order const"),
    ("hilbert flip", "hilbert const"),
    ("s-order flip-swap", "s-order const"),
]


@dataclass(frozen=True)
class Claim:
    text: str
    measure: str
    ratios: list[float]
    limit: float
    above: bool  # Which side of the limit passes.

    def passes(self, ratio: float) -> bool:
        return ratio > self.limit if self.above else ratio < self.limit

    def row(self) -> list[str]:
        mean = geometric_mean(self.ratios)
        passed = sum(map(self.passes, self.ratios))
        holds = self.passes(mean) and 2 * passed > len(self.ratios)
        return [
            self.text,
            "holds" if holds else "does not hold",
            f"{self.measure}: {'above' if self.above else 'below'} {self.limit:.2f}",
            times(mean),
            f"{passed} of {len(self.ratios)}",
        ]


def mean_by_workload(lists: list[list[float]]) -> list[float]:
    return [geometric_mean(values) for values in zip(*lists, strict=True)]


def coarse_over_fine(paper: Paper, quantity: Quantity) -> list[float]:
    study = paper.groupings
    coarse, fine = (
        mean_by_workload([study.values(name, quantity) for name in study.machines if name.startswith(kind)])
        for kind in ("cg-", "fg-")
    )
    return list(map(quotient, coarse, fine))


def claims(paper: Paper) -> str:
    over_each = [
        paper.headline.speed_ups("dtexl", other) for other in ("baseline", "coarse-coupled", "fine-decoupled")
    ]
    flips = [
        paper.mappings.ratios(flipped, "l2.accesses", constant) for flipped, constant in FLIPPED_AND_CONSTANT
    ]
    judged = [
        Claim(
            "Coarse groups cut L2 accesses",
            "L2 accesses, coarse groupings over fine",
            coarse_over_fine(paper, lambda run: run.totals["l2.accesses"]),
            1 - MARGIN,
            above=False,
        ),
        Claim(
            "They worsen balance",
            "quads on each tile's busiest core, coarse groupings over fine",
            coarse_over_fine(paper, lambda run: run.totals["shader.busiest_quads"]),
            1 + MARGIN,
            above=True,
        ),
        Claim(
            "Under coupled barriers they bring little or no speed",
            "speed of coarse-coupled over baseline",
            paper.headline.speed_ups("coarse-coupled"),
            1 + LITTLE,
            above=False,
        ),
        Claim(
            "Decoupling turns the locality into speed",
            "speed of dtexl over the fastest of baseline, coarse-coupled and fine-decoupled",
            [min(each) for each in zip(*over_each)],
            1 + MARGIN,
            above=True,
        ),
        Claim(
            "Flipping beats a constant assignment",
            "L2 accesses, flipped over constant in the same tile order",
            mean_by_workload(flips),
            1 - MARGIN,
            above=False,
        ),
    ]
    return table(
        ["Claim", "Verdict", "Rule", "Mean", "Workloads that pass"],
        (claim.row() for claim in judged),
        (
            "A claim holds if the geometric mean passes its rule, and so do more than half of the workloads."
            " Coarse and fine are the geometric means of the `cg-` and of the `fg-` groupings. Flipping is"
            " that of three pairs: `flip` in z-order and in hilbert, and `flip-swap` in s-order."
        ),
        text_columns=3,
    )
