"""Times whole processes, and gives those that need one a private display."""

import os
import resource
import shlex
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

Command = Sequence[str | Path]

REPEAT_FOR_CPU_SECONDS = 1.0
MOST_REPEATS = 5


class BenchError(Exception):
    """Its message names the place and the way out."""


@dataclass(frozen=True)
class Cost:
    cpu_seconds: float
    wall_seconds: float
    peak_mib: float
    output: str = ""


def say(message: str) -> None:
    print(f"bench: {message}", file=sys.stderr, flush=True)


def output_of(command: Command, settings: dict[str, str] | None = None, wrapper: Command = ()) -> str:
    """Standard output and error together. `settings` add to the environment."""
    environment = os.environ | (settings or {})
    environment.pop("WAYLAND_DISPLAY", None)
    outcome = subprocess.run(
        [*wrapper, *command],
        env=environment,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        errors="replace",
    )
    if outcome.returncode != 0:
        last_lines = "\n".join(outcome.stdout.splitlines()[-10:])
        raise BenchError(f"{shlex.join(map(str, command))} gave status {outcome.returncode}:\n{last_lines}")
    return outcome.stdout


def children_cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def measure_once(command: Command, settings: dict[str, str] | None = None) -> Cost:
    # A child of ours starts with Python's peak memory as its own, so GNU time, which is tiny, goes between.
    with tempfile.NamedTemporaryFile("r") as peak_kib:
        cpu_before, wall_before = children_cpu_seconds(), time.perf_counter()
        output = output_of(command, settings, ["time", "--format=%M", f"--output={peak_kib.name}"])
        wall_seconds = time.perf_counter() - wall_before
        return Cost(children_cpu_seconds() - cpu_before, wall_seconds, int(peak_kib.read()) / 1024, output)


def measure(label: str, command: Command, settings: dict[str, str] | None = None) -> Cost:
    """Short runs are noisy, so they are repeated, and each figure is the median."""
    runs = [measure_once(command, settings)]
    while len(runs) < MOST_REPEATS and sum(run.cpu_seconds for run in runs) < REPEAT_FOR_CPU_SECONDS:
        runs.append(measure_once(command, settings))
    cost = Cost(
        statistics.median(run.cpu_seconds for run in runs),
        statistics.median(run.wall_seconds for run in runs),
        statistics.median(run.peak_mib for run in runs),
        runs[-1].output,
    )
    say(f"{label}: {cost.cpu_seconds:.3f} s of CPU, {cost.wall_seconds:.3f} s of wall time")
    return cost


@contextmanager
def private_display() -> Iterator[dict[str, str]]:
    """Gives the settings that lead a program to a new Xvfb, which has its own cookie and no TCP port."""
    # It lasts until its standard input closes, however we end. In a session of its own, it is spared the
    # Ctrl-C that would keep xvfb-run from cleaning up.
    with subprocess.Popen(
        ["xvfb-run", "--auto-servernum", "--server-args=-screen 0 2560x1600x24 -nolisten tcp -noreset"]
        + ["sh", "-c", "printenv DISPLAY XAUTHORITY; cat"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        encoding="utf-8",
        start_new_session=True,
    ) as server:
        assert server.stdout
        settings = {name: server.stdout.readline().rstrip("\n") for name in ("DISPLAY", "XAUTHORITY")}
        if not all(settings.values()):
            raise BenchError('Xvfb did not start; "xvfb-run -a -e /dev/stderr true" shows why')
        yield settings
