"""Runs piglit's tests on one GPU, and keeps the results."""

import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import asdict, dataclass
from pathlib import Path

from catalog import Test

SCREEN = "1280x1024"
KEPT_OUTPUT_CHARACTERS = 4000
TEST_MEMORY_BYTES = 2 << 30  # So that a test that leaks cannot take the host down.
TIMEOUT_STATUS = 124  # Of timeout(1).

SOFTPIPE = ("env", "LIBGL_ALWAYS_SOFTWARE=1", "GALLIUM_DRIVER=softpipe", "__GLX_VENDOR_LIBRARY_NAME=mesa",
            "MESA_SHADER_CACHE_DISABLE=true")
SOFTPIPE_VERSIONS = {
    "2.1": ("MESA_GL_VERSION_OVERRIDE=2.1", "MESA_GLSL_VERSION_OVERRIDE=120",
            "MESA_GLES_VERSION_OVERRIDE=2.0"),
    "3.3": (),  # Its own.
}

# The user's own display and driver settings must not reach a test.
FOREIGN_VARIABLE = re.compile(r"MESA_|GALLIUM_|LIBGL_|EGL_|PIGLIT_|VIRGL_|(WAYLAND_)?DISPLAY$")


@dataclass(frozen=True)
class Gpu:
    name: str
    launcher: Callable[[str, bool], tuple[str, ...]]  # For an OpenGL version, and a window or none.


def softpipe() -> Gpu:
    xvfb = ("xvfb-run", "--auto-servernum", "--server-args", f"-noreset -screen 0 {SCREEN}x24")
    return Gpu("softpipe", lambda opengl, window: (*(xvfb if window else ()), *SOFTPIPE,
                                                   *SOFTPIPE_VERSIONS[opengl]))


def dtexl(program: Path) -> Gpu:
    return Gpu("dtexl", lambda opengl, window: (str(program), "exec", "-j", "1", "--opengl", opengl,
                                                *(("--screen", SCREEN) if window else ("--no-xvfb",)), "--"))


@dataclass(frozen=True)
class Result:
    status: str  # piglit's pass, skip, warn and fail, or crash or timeout.
    subtests: dict[str, str]
    command: str
    output: str

    def passed_subtests(self) -> set[str]:
        return {name for name, status in self.subtests.items() if status == "pass"}


def interpret(exit_status: int, output: str, command: str) -> Result:
    """As in piglit's runner, a test with subtests has the worst of their results."""
    status = "crash"
    subtests: dict[str, str] = {}
    for report in map(json.loads, re.findall(r"^PIGLIT: (\{.*\})$", output, re.MULTILINE)):
        status = report.get("result", status)
        subtests |= report.get("subtest", {})
    if exit_status == TIMEOUT_STATUS:
        status = "timeout"
    elif status in ("pass", "skip") and (exit_status != 0 or set(subtests.values()) - {"pass", "skip"}):
        status = "fail"
    elif status == "skip" and "pass" in subtests.values():
        status = "pass"
    return Result(status, subtests, command, output[-KEPT_OUTPUT_CHARACTERS:])


class Journal:
    """The latest result of each test. Each is appended as it arrives, so an interrupted run loses nothing."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.results: dict[str, Result] = {}
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch()
        for line in path.read_text().splitlines():
            try:
                fields = json.loads(line)
            except json.JSONDecodeError:
                continue  # Cut short, so that test has no result yet.
            name = fields.pop("name")
            self.results[name] = Result(**fields)

    def status(self, test: Test) -> str | None:
        return self.results[test.name].status if test.name in self.results else None

    def add(self, name: str, result: Result) -> None:
        self.results[name] = result
        with self.path.open("a") as file:
            file.write(json.dumps({"name": name} | asdict(result)) + "\n")


@dataclass(frozen=True)
class Runner:
    piglit: Path
    jobs: int
    timeout_s: int

    def launch(self, gpu: Gpu, test: Test, window: bool) -> Result:
        command = ("env", f"PIGLIT_SOURCE_DIR={self.piglit}",
                   f"PIGLIT_PLATFORM={'mixed_glx_egl' if window else 'surfaceless_egl'}",
                   *gpu.launcher(test.group.opengl, window),
                   "prlimit", f"--data={TEST_MEMORY_BYTES}", *test.command)
        environment = {name: value for name, value in os.environ.items() if not FOREIGN_VARIABLE.match(name)}
        with tempfile.TemporaryDirectory() as folder:
            # Unlike Python's own time-out, timeout(1) also ends what the test started.
            ended = subprocess.run(("timeout", "--kill-after=10", str(self.timeout_s), *command),
                                   cwd=folder, env=environment, stdin=subprocess.DEVNULL,
                                   stdout=subprocess.PIPE, stderr=subprocess.STDOUT, errors="replace")
        return interpret(ended.returncode, ended.stdout, shlex.join(command))

    def run_one(self, gpu: Gpu, test: Test) -> Result:
        result = self.launch(gpu, test, test.needs_window)
        # Some tests ignore -fbo and ask for a window. Without X, piglit then aborts before printing a word.
        if result.status == "crash" and not result.output and not test.needs_window:
            return self.launch(gpu, test, window=True)
        return result

    def run(self, gpu: Gpu, tests: list[Test], journal: Journal) -> None:
        terminal = sys.stderr.isatty()
        pool = ThreadPoolExecutor(self.jobs)
        try:
            names = {pool.submit(self.run_one, gpu, test): test.name for test in tests}
            for done, future in enumerate(as_completed(names), start=1):
                journal.add(names[future], future.result())
                last = done == len(tests)
                if terminal or last or done % 200 == 0:
                    print(f"{gpu.name}: {done}/{len(tests)}", end="\r" if terminal and not last else "\n",
                          file=sys.stderr, flush=True)
        finally:
            pool.shutdown(cancel_futures=True)
