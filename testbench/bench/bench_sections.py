"""What each section of the benchmark runs, its tables, and the targets that it judges."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from bench_inputs import Trace, glmark2, outside_files, write_grid
from bench_measure import BenchError, Command, Cost, measure, output_of
from bench_session import Session
from paper_markdown import Format, formatter, table, tenths, times
from paper_results import geometric_mean, quotient

seconds = formatter("{:.3f} s")
mebibytes = formatter("{:,.0f} MiB")
COST_HEADING = ["CPU", "wall", "peak memory"]


@dataclass(frozen=True)
class Target:
    name: str
    measured: float
    limit: float
    show: Format = times

    @property
    def met(self) -> bool:
        return self.measured <= self.limit

    @property
    def verdict(self) -> str:
        return "met" if self.met else "not met"


@dataclass(frozen=True)
class Report:
    text: str
    targets: list[Target] = field(default_factory=list)


def cells(cost: Cost) -> list[str]:
    return [seconds(cost.cpu_seconds), seconds(cost.wall_seconds), mebibytes(cost.peak_mib)]


def screen(width: int, height: int) -> list[str]:
    return [f"--set=screen.width={width}", f"--set=screen.height={height}"]


def targets_table(targets: list[Target]) -> str:
    missed = sum(not target.met for target in targets)
    return table(
        ["Target", "measured", "at most", "verdict"],
        ([t.name, t.show(t.measured), t.show(t.limit), t.verdict] for t in targets),
        f"Targets not met: {missed} of {len(targets)}.",
    )


@dataclass(frozen=True)
class TraceCosts:
    name: str
    frames: int
    fragments: float
    softpipe: Cost
    llvmpipe: Cost
    simulate: Cost
    simulate_all_cores: Cost
    render: Cost


def time_trace(session: Session, trace: Trace) -> TraceCosts:
    capture, _ = session.captured(trace)
    llvmpipe, softpipe = session.mesa("llvmpipe", trace), session.mesa("softpipe", trace)
    words = [str(capture), f"--frames=0-{trace.frames - 1}"]
    render = session.ours(f"{trace.name}, render", "render", *words)
    one = session.ours(f"{trace.name}, simulate", "simulate", *words)
    every = session.ours(f"{trace.name}, simulate on all cores", "simulate", *words, threads=session.cores)
    frames, fragments = session.last_results()
    if fragments == 0:
        raise BenchError(f"{trace.path} draws nothing on dtexl, so its times would mislead; take it out")
    return TraceCosts(trace.name, frames, fragments, softpipe, llvmpipe, one, every, render)


def traces_report(traces: list[TraceCosts], cores: int) -> Report:
    all_cores = f"simulate -j{cores}"
    costs = [
        [trace.name, program, *cells(cost)]
        for trace in traces
        for program, cost in [
            ("softpipe", trace.softpipe),
            ("llvmpipe", trace.llvmpipe),
            ("simulate -j1", trace.simulate),
            (all_cores, trace.simulate_all_cores),
            ("render -j1", trace.render),
        ]
    ]
    one_cpu = [t.simulate.cpu_seconds / t.softpipe.cpu_seconds for t in traces]
    all_cpu = [t.simulate_all_cores.cpu_seconds / t.softpipe.cpu_seconds for t in traces]
    all_wall = [t.simulate_all_cores.wall_seconds / t.softpipe.wall_seconds for t in traces]
    render_soft = [t.render.cpu_seconds / t.softpipe.cpu_seconds for t in traces]
    render_llvm = [t.render.cpu_seconds / t.llvmpipe.cpu_seconds for t in traces]
    columns = [one_cpu, all_cpu, all_wall, render_soft, render_llvm]
    ratios = [
        [trace.name, str(trace.frames), tenths(trace.fragments / 1e6), *(times(c[i]) for c in columns)]
        for i, trace in enumerate(traces)
    ]
    ratios.append(["geometric mean", "", "", *(times(geometric_mean(c)) for c in columns)])
    heading = ["Trace", "frames", "M fragments", "simulate -j1, CPU", f"-j{cores}, CPU", f"-j{cores}, wall"]
    text = table(
        [*heading, "render, CPU", "render / llvmpipe"],
        ratios,
        "Each ratio is our time over softpipe's, but the last, which is over llvmpipe's CPU time. Less is "
        "faster. Fragments are those that dtexl shades.",
    )
    text += "\n" + table(["Trace", "Program", *COST_HEADING], costs, "The runs behind those ratios.", 2)
    peak_mib = max(cost.peak_mib for t in traces for cost in (t.simulate, t.simulate_all_cores, t.render))
    caveat = "" if cores == 2 else " (the target is for 2 cores)"
    return Report(
        text,
        [
            Target("simulate -j1 / softpipe, CPU", geometric_mean(one_cpu), 1 / 2),
            Target(f"{all_cores} / softpipe, CPU", geometric_mean(all_cpu), 1 / 2),
            Target(f"{all_cores} / softpipe, wall{caveat}", geometric_mean(all_wall), 1 / 3),
            Target("The worst of those three on any trace", max(one_cpu + all_cpu + all_wall), 1),
            Target("render -j1 / llvmpipe, CPU", geometric_mean(render_llvm), 1.5),
            Target("Peak memory on any trace", peak_mib, 1024, mebibytes),
        ],
    )


def traces(session: Session) -> Report:
    return traces_report([time_trace(session, trace) for trace in session.traces], session.cores)


def opengl(session: Session) -> Report:
    rows = []
    for trace in session.traces:
        command: Command = [session.dtexl, "exec", "--threads=1", "--", *trace.replay()]
        rows += [
            [trace.name, "capture", *cells(session.captured(trace)[1])],
            [trace.name, "exec", *cells(measure(f"{trace.name}, exec", command, session.display))],
        ]
    note = "All frames, with -j1. Times include the replayer and Mesa's front end."
    return Report(table(["Trace", "Command", *COST_HEADING], rows, note, 2))


def comparison_report(runs: Iterable[tuple[str, Cost, Cost, Cost]], variants: int) -> Report:
    """Each run is a name, and the costs of render, simulate and compare."""
    rows, ratios = [], []
    for name, *costs in runs:
        render, simulate, compare = (cost.cpu_seconds for cost in costs)
        rendering_once = render + variants * max(simulate - render, 0)
        ratios.append(quotient(compare, rendering_once))
        spent = map(seconds, (render, simulate, rendering_once, compare))
        rows.append([name, *spent, times(ratios[-1]), *cells(costs[-1])[1:]])
    rows.append(["geometric mean", "", "", "", "", times(geometric_mean(ratios)), "", ""])
    heading = ["Trace", "render", "simulate", "rendering once", "compare", "ratio", *COST_HEADING[1:]]
    note = (
        f"CPU time with -j1. Rendering once is render + {variants} × (simulate − render). The last three "
        "columns are compare's."
    )
    target = Target(f"compare, {variants} variants / rendering once, CPU", geometric_mean(ratios), 1.1)
    return Report(table(heading, rows, note), [target])


def compare(session: Session) -> Report:
    # All of these draw the same quads from the same addresses, so one rendering could serve them.
    variants = ["baseline", "dtexl", "coarse-coupled", "fine-decoupled", "upper-bound", "lpddr4"]
    for size_kib in (8, 32):
        config = session.scratch / f"l1-{size_kib}.toml"
        config.write_text(f"[l1]\nsize_kib = {size_kib}\n", encoding="utf-8")
        variants.append(str(config))
    chosen = [f"--variant={variant}" for variant in variants]
    runs = []
    for trace in session.traces:
        words = [str(session.captured(trace)[0]), f"--frames=1-{min(2, trace.frames - 1)}"]
        render = session.ours(f"{trace.name}, short render", "render", *words)
        simulate = session.ours(f"{trace.name}, short simulate", "simulate", *words)
        compared = session.ours(f"{trace.name}, compare", "compare", *words, *chosen)
        runs.append((trace.name, render, simulate, compared))
    return comparison_report(runs, len(variants))


def startup(session: Session) -> Report:
    costs = {"dtexl --help": measure("--help", [session.dtexl, "--help"])}
    targets = []
    for workload in ("builtin:fill", "builtin:sprites", "builtin:city"):
        name = f"simulate {workload}, a 64×64 frame"
        words = [workload, "--frames=0", *screen(64, 64)]
        costs[name] = session.ours(name, "simulate", *words, threads=session.cores, images="last")
        targets.append(Target(f"{name}, wall", costs[name].wall_seconds, 0.1, seconds))
    for images, what in (("none", "no image"), ("last", "its PNG")):
        name = f"render -j1 builtin:city, a 1960×768 frame and {what}"
        costs[name] = session.ours(name, "render", "builtin:city", "--frames=0", images=images)
    rows = ([name, *cells(cost)] for name, cost in costs.items())
    note = "The 64×64 runs use all cores and write their PNG, as a plain command does."
    return Report(table(["Run", *COST_HEADING], rows, note), targets)


def gltf(session: Session) -> Report:
    given = outside_files("scenes", "*/*.gltf", "*/*.glb")
    scenes = {f"{path.parent.name}/{path.name}": path for path in given}
    scenes["a grid of 200,000 triangles"] = write_grid(session.scratch / "grid.gltf", 400, 250)
    info: Command = [session.dtexl, "info", "--frames=0", "--set=screen.width=8", "--set=screen.height=8"]
    rows = [
        [name, *cells(measure(f"loading {name}", [*info, path]))]
        for name, path in scenes.items()
    ]
    note = "dtexl info, which loads a scene, decodes its images, makes their mips and draws a frame of 8×8."
    return Report(table(["Scene", *COST_HEADING], rows, note))


def growth_report(cases: Iterable[tuple[str, str, Cost, Cost]]) -> Report:
    """Each case is what grows, the input, and the costs before and after."""
    rows, time_targets, memory_targets = [], [], []
    for what, workload, small, large in cases:
        time, memory = large.cpu_seconds / small.cpu_seconds, large.peak_mib / small.peak_mib
        cpu = [seconds(small.cpu_seconds), seconds(large.cpu_seconds), times(time)]
        peaks = [mebibytes(small.peak_mib), mebibytes(large.peak_mib), times(memory)]
        rows.append([what, workload, *cpu, *peaks])
        time_targets.append(Target(f"CPU time at 10× the {what}: {workload}", time, 11))
        if what == "frames":
            memory_targets.append(Target(f"Memory at 10× the frames: {workload}", memory, 1.1))
    heading = ["Ten times the", "Input", "CPU", "at 10×", "growth", "memory", "at 10×", "growth"]
    return Report(table(heading, rows, "simulate -j1.", 2), time_targets + memory_targets)


def growth(session: Session) -> Report:
    def pixels(width: int, height: int) -> list[str]:
        return ["builtin:sprites", "--frames=0-2", *screen(width, height)]

    def triangles(layers: int) -> list[str]:
        """A finer grid would not do: most of its triangles would miss every pixel, and cost little."""
        grid = write_grid(session.scratch / f"grid-{layers}.gltf", 100, 100, layers)
        return [str(grid), "--frames=0-2", *screen(256, 256)]

    def built_in_frames(count: int) -> list[str]:
        return ["builtin:sprites", f"--frames=0-{count - 1}", *screen(640, 240)]

    def captured_frames(count: int) -> list[str]:
        """This scene uploads new vertices at every frame, so its capture grows with its length."""
        file = session.scratch / f"buffer-{count}.dtx"
        program = glmark2("buffer", "320x240", count)
        output_of(session.capture_command(file, count, program, "--fixed-step=60"), session.display)
        return [str(file)]

    cases = []
    for what, workload, *inputs in [
        ("pixels", "builtin:sprites", pixels(640, 240), pixels(2000, 768)),
        ("triangles", "a glTF grid", triangles(1), triangles(10)),
        ("frames", "builtin:sprites", built_in_frames(4), built_in_frames(40)),
        ("frames", "a glmark2 capture", captured_frames(10), captured_frames(100)),
    ]:
        small, large = (session.ours(f"{what} of {workload}", "simulate", *words) for words in inputs)
        cases.append((what, workload, small, large))
    return growth_report(cases)


SECTIONS: dict[str, tuple[str, Callable[[Session], Report]]] = {
    "traces": ("Beside softpipe and llvmpipe", traces),
    "opengl": ("Capture and exec", opengl),
    "compare": ("Comparing eight variants", compare),
    "startup": ("Start-up and images", startup),
    "gltf": ("Loading glTF", gltf),
    "growth": ("Growth", growth),
}
