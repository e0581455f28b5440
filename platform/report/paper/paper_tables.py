"""The summary's tables. Each function makes one, with a note on how to read it."""

from collections.abc import Callable
from typing import NamedTuple

from paper_claims import claims
from paper_markdown import Format, change, hundredths, percent, table, tenths, times
from paper_results import Experiment, Paper, Quantity, Run, arithmetic_mean, geometric_mean, quotient

# DTexL over the baseline, as the mean of ten commercial games (Joseph et al., MICRO 2022).
PUBLISHED_L2_ACCESSES, PUBLISHED_SPEED, PUBLISHED_ENERGY = 1 - 0.468, 1 + 0.193, 1 - 0.063


class Column(NamedTuple):
    heading: str
    values: list[float]  # For each workload.
    format: Format


def workload_rows(study: Experiment, columns: list[Column]) -> list[list[str]]:
    rows = [
        [name, *(column.format(column.values[i]) for column in columns)]
        for i, name in enumerate(study.workloads)
    ]
    for name, mean in (("Arithmetic mean", arithmetic_mean), ("Geometric mean", geometric_mean)):
        rows.append([name, *(column.format(mean(column.values)) for column in columns)])
    return rows


def runs(paper: Paper) -> str:
    def plan(run: Run) -> str:
        first, last = run.frames[0], run.frames[-1]
        frames = str(first) if first == last else f"{first}-{last}"
        return f"{frames}, of which {run.warmup} to warm up" if run.warmup else f"{frames}, from cold caches"

    def row(study: Experiment) -> list[str]:
        plans = set(map(plan, study.machines[study.first]))
        return [study.name, "; ".join(sorted(plans)), str(len(study.workloads)), str(len(study.machines))]

    return table(
        ["Study", "Frames", "Workloads", "Machines"],
        map(row, paper.experiments),
        "Studies of different frames give slightly different figures for the same machine.",
        text_columns=2,
    )


def main_columns(study: Experiment) -> list[Column]:
    return [
        Column("L2 accesses", study.ratios("dtexl", "l2.accesses"), change),
        Column("Performance", study.speed_ups("dtexl"), change),
        Column("GPU energy", study.ratios("dtexl", "energy.gpu_uj"), change),
        Column("fine-decoupled's performance", study.speed_ups("fine-decoupled"), change),
        Column("Program length", study.values("baseline", Run.program_length), tenths),
        Column("Texels per pixel", study.values("baseline", Run.texels_per_pixel), hundredths),
    ]


def modern(paper: Paper) -> str:
    study = paper.modern
    columns = [
        *main_columns(study),
        Column("Cores busy", study.values("baseline", lambda run: run.core_share("busy")), percent),
    ]
    return table(
        ["Workload", *(column.heading for column in columns)],
        workload_rows(study, columns)[: len(study.workloads)],
        "As in the first table. The cores' share is the baseline's.",
    )


def headline(paper: Paper) -> str:
    study = paper.headline
    columns = main_columns(study)
    published = [
        "The paper's mean",
        *map(change, (PUBLISHED_L2_ACCESSES, PUBLISHED_SPEED, PUBLISHED_ENERGY)),
        "",
        "",
        "",
    ]
    return table(
        ["Workload", *(column.heading for column in columns)],
        [*workload_rows(study, columns), published],
        (
            "`dtexl` against `baseline`. Performance is the baseline's time over the machine's, less 1. The"
            " means are of the workloads' ratios. Program length is instructions a fragment; texels per pixel"
            " is along one axis of the finest level read."
        ),
    )


def explained(paper: Paper, columns: list[tuple[str, Quantity, Format]], note: str) -> str:
    study, machines = paper.headline, ("baseline", "dtexl")
    rows = [
        [name, machine, *(show(quantity(study.machines[machine][i])) for _, quantity, show in columns)]
        for i, name in enumerate(study.workloads)
        for machine in machines
    ]
    rows += [
        [
            "Arithmetic mean",
            machine,
            *(show(arithmetic_mean(study.values(machine, quantity))) for _, quantity, show in columns),
        ]
        for machine in machines
    ]
    return table(["Workload", "Machine", *(heading for heading, _, _ in columns)], rows, note, text_columns=2)


def per(top: str, bottom: str) -> Quantity:
    return lambda run: run.per(top, bottom)


def memory(paper: Paper) -> str:
    return explained(
        paper,
        [
            ("Texture share of L2", per("l2.texture_accesses", "l2.accesses"), percent),
            ("L1 miss rate", per("l1.misses", "l1.accesses"), percent),
            ("Cold", per("l1.cold_misses", "l1.misses"), percent),
            ("Replica", per("l1.replica_misses", "l1.misses"), percent),
            ("Repeat", per("l1.repeat_misses", "l1.misses"), percent),
            ("L1s holding a line", per("l1.holders", "l1.misses"), hundredths),
            ("L2 utilisation", Run.l2_utilisation, percent),
            ("DRAM utilisation", per("dram.busy_cycles", "cycles"), percent),
            ("L1 miss cycles", per("l1.miss_cycles", "l1.misses"), tenths),
        ],
        (
            "Cold, replica and repeat are shares of the L1s' misses: no L1 had missed on the line in that"
            " pass, only others had, or this one had. Utilisation is the share of the peak rate, over the"
            " whole frame. The L1s holding a line are counted at each miss, so a line that all four fetch in"
            " turn averages 2.5."
        ),
    )


def cores(paper: Paper) -> str:
    def share(state: str) -> tuple[str, Quantity, Format]:
        return state.capitalize(), lambda run: run.core_share(state), percent

    return explained(
        paper,
        [
            ("Occupancy", Run.occupancy, tenths),
            *map(share, ("busy", "texture", "barrier", "starved")),
            ("Quad imbalance", Run.quad_imbalance, percent),
            ("Time imbalance", Run.time_imbalance, percent),
        ],
        (
            "Occupancy is the threads that a core holds, on average. The four shares divide the cores' time. "
            "Imbalance is how far a tile's busiest, or slowest, core is above its mean core."
        ),
    )


MACHINE_HEADINGS = [
    "L2 accesses",
    "For textures",
    "Speed-up",
    "GPU energy",
    "Quad imbalance",
    "Time imbalance",
]


def machine_row(study: Experiment, machine: str) -> list[str]:
    return [
        machine,
        change(geometric_mean(study.ratios(machine, "l2.accesses"))),
        change(geometric_mean(study.ratios(machine, "l2.texture_accesses"))),
        times(geometric_mean(study.speed_ups(machine))),
        change(geometric_mean(study.ratios(machine, "energy.gpu_uj"))),
        percent(arithmetic_mean(study.values(machine, Run.quad_imbalance))),
        percent(arithmetic_mean(study.values(machine, Run.time_imbalance))),
    ]


def machines_note(study: Experiment) -> str:
    return f"Geometric means against `{study.first}`; imbalance is an arithmetic mean."


def configs(paper: Paper) -> str:
    study = paper.headline
    return table(
        ["Config", *MACHINE_HEADINGS],
        (machine_row(study, name) for name in study.machines),
        machines_note(study) + " `upper-bound` has one core: it bounds L2 accesses, not time or energy.",
    )


def groupings(paper: Paper) -> str:
    study = paper.groupings
    return table(
        ["Grouping", *MACHINE_HEADINGS],
        (machine_row(study, name) for name in study.machines),
        machines_note(study) + " All else is as in `baseline`.",
    )


def mappings(paper: Paper) -> str:
    study = paper.mappings

    def saving(machine: str) -> float:
        return 1 - geometric_mean(study.ratios(machine, "l2.accesses"))

    return table(
        ["Mapping", *MACHINE_HEADINGS, "Share of the bound"],
        (
            [*machine_row(study, name), percent(quotient(saving(name), saving("upper-bound")))]
            for name in study.machines
        ),
        machines_note(study)
        + " Each mapping has `cg-square` and decoupled barriers. The last column is "
        "the L2 accesses that it saves over those that `upper-bound` saves.",
    )


def energy(paper: Paper) -> str:
    study = paper.headline

    def spent(machine: str, unit: str) -> list[float]:
        return study.values(machine, lambda run: run.per_frame(f"energy.{unit}_uj"))

    def relative(machine: str, unit: str, to: str) -> float:
        return arithmetic_mean(list(map(quotient, spent(machine, unit), spent("baseline", to))))

    def row(unit: str) -> list[str]:
        before, after = relative("baseline", unit, "gpu"), relative("dtexl", unit, "gpu")
        shares = ["", ""] if unit.startswith("dram") else [percent(before), change(1 + after - before)]
        means = (tenths(arithmetic_mean(spent(machine, unit))) for machine in ("baseline", "dtexl"))
        return [unit, *means, change(relative("dtexl", unit, unit)), *shares]

    units = [
        name.removeprefix("energy.").removesuffix("_uj")
        for name in study.machines["baseline"][0].totals
        if name.startswith("energy.")
    ]
    return table(
        ["Unit", "baseline, µJ", "dtexl, µJ", "Change", "Share of the GPU", "Change in the GPU"],
        map(row, units),
        (
            "Arithmetic means. The heaviest workloads dominate the energy a frame; in the percentages each"
            " weighs the same. The units sum to `gpu`, as do `gpu_dynamic` and `gpu_static`. DRAM is apart."
        ),
    )


def ideals(paper: Paper) -> str:
    study = paper.ideals
    columns = [Column(name, study.speed_ups(name), times) for name in study.machines if name != study.first]
    return table(
        ["Workload", *(column.heading for column in columns)],
        workload_rows(study, columns),
        "Speed-up over `baseline`. Each ideal is the baseline with that one change.",
    )


def sensitivity(paper: Paper) -> str:
    study = paper.sensitivity

    def row(case: str) -> list[str]:
        baseline, dtexl, fine = (f"{case}/{name}" for name in ("baseline", "dtexl", "fine-decoupled"))
        speed_ups = study.speed_ups(dtexl, baseline)
        return [
            case,
            change(geometric_mean(study.ratios(dtexl, "l2.accesses", baseline))),
            times(geometric_mean(speed_ups)),
            times(min(speed_ups)),
            times(max(speed_ups)),
            change(geometric_mean(study.ratios(dtexl, "energy.gpu_uj", baseline))),
            times(geometric_mean(study.speed_ups(fine, baseline))),
            times(geometric_mean(study.speed_ups(baseline))),
        ]

    cases = dict.fromkeys(name.rpartition("/")[0] for name in study.machines)
    return table(
        [
            "Change",
            "L2 accesses",
            "Speed-up",
            "Least",
            "Most",
            "GPU energy",
            "fine-decoupled's speed-up",
            "Baseline's speed",
        ],
        map(row, cases),
        (
            "Geometric means of `dtexl` against `baseline`, both with the change. Least and most are single "
            "workloads. The last column is the changed baseline against the default one."
        ),
    )


# A function's name is that of its marker.
SECTIONS: list[tuple[str, Callable[[Paper], str]]] = [
    ("What ran", runs),
    ("The paper's figures beside ours", headline),
    ("Modern renderers", modern),
    ("The paper's claims", claims),
    ("Caches and memory", memory),
    ("The cores' time", cores),
    ("The named configs", configs),
    ("Energy", energy),
    ("Groupings", groupings),
    ("Mappings", mappings),
    ("Ideals", ideals),
    ("Sensitivity", sensitivity),
]
