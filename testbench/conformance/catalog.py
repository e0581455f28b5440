"""Which of piglit's tests count, read from piglit's own profiles."""

import ast
import gzip
import re
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree

# With glslparser, whose tests never reach a GPU, these make up piglit's profile "all".
PROFILES = ("opengl", "shader")


@dataclass(frozen=True)
class Group:
    title: str
    names: str  # Matches the start of a test's name.
    target_percent: int
    opengl: str = "2.1"  # What both GPUs offer its tests.


GROUPS = (
    Group("GLSL 1.10", r"spec@glsl-1\.10@execution@", 99),
    Group("GLSL 1.20", r"spec@glsl-1\.20@execution@", 99),
    Group("GLSL ES 1.00", r"spec@glsl-es-1\.00@execution@", 99),
    Group("OpenGL 1.x", r"spec@!opengl 1\.\d@", 95),
    Group("OpenGL 2.x", r"spec@!opengl 2\.\d@", 95),
    Group("OpenGL ES 2.0", r"spec@!opengl es 2\.0@", 95),
    Group("GLSL 1.30", r"spec@glsl-1\.30@execution@", 95, "3.3"),
    Group("GLSL ES 3.00", r"spec@glsl-es-3\.00@execution@", 95, "3.3"),
    Group("OpenGL ES 3.0", r"spec@!opengl es 3\.0@", 95, "3.3"),
)


@dataclass(frozen=True)
class Test:
    name: str
    group: Group
    command: tuple[str, ...]
    needs_window: bool


def find_piglit() -> Path | None:
    """Where Debian's package puts it."""
    return next((tests.parent for tests in Path("/usr/lib").glob("*/piglit/tests")), None)


def make_test(piglit: Path, entry: ElementTree.Element, group: Group) -> Test:
    options = {option.attrib["name"]: option.attrib["value"] for option in entry.iter("option")}
    program, *arguments = ast.literal_eval(options["command"])
    if entry.attrib["type"] == "shader":
        arguments[0] = str(piglit / arguments[0])
    # As in piglit's runner, a test that may run beside others draws to a framebuffer object.
    needs_window = options["run_concurrent"] != "True"
    arguments += ["-auto"] if needs_window else ["-auto", "-fbo"]
    return Test(entry.attrib["name"], group, (str(piglit / "bin" / program), *arguments), needs_window)


def read_tests(piglit: Path) -> list[Test]:
    """Every test of the groups, in order of name."""
    tests = []
    for profile in PROFILES:
        with gzip.open(piglit / "tests" / f"{profile}.xml.gz") as file:
            for entry in ElementTree.parse(file).iter("Test"):
                name = entry.attrib["name"]
                tests += [make_test(piglit, entry, group) for group in GROUPS if re.match(group.names, name)]
    return sorted(tests, key=lambda test: test.name)
