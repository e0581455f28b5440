"""Times dtexl beside Mesa's software renderers, and judges it by its targets. `./run bench` calls this."""

import argparse
import sys
import textwrap
from pathlib import Path

from bench_measure import BenchError
from bench_sections import SECTIONS, Target, targets_table
from bench_session import Session
from paper_markdown import refreshed_page, write_whole
from paper_results import PaperError

TRACE_CACHE = Path(__file__).resolve().parents[2] / "out" / "bench"


def parse_arguments(words: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="./run bench",
        allow_abbrev=False,
        description="Time dtexl beside softpipe and llvmpipe, and judge it by its targets.",
        epilog="The traces and scenes under $DTEXL_TEST_DATA are timed too. A missed target is not an error.",
    )
    # A page has one hardware line, so all its tables come from one pass.
    part_or_page = parser.add_mutually_exclusive_group()
    part_or_page.add_argument(
        "--only",
        action="append",
        choices=SECTIONS,
        metavar="SECTION",
        help=f"one of {', '.join(SECTIONS)}; repeatable",
    )
    part_or_page.add_argument(
        "--update", type=Path, metavar="PAGE.md", help="also refresh the tables between its markers"
    )
    return parser.parse_args(words)


def main(dtexl: Path, words: list[str]) -> None:
    options = parse_arguments(words)
    if options.update:  # A bad marker should show before the long wait.
        refreshed_page(options.update, dict.fromkeys(["targets", "machine", *SECTIONS], ""), "bench")

    tables: dict[str, str] = {}
    targets: list[Target] = []

    def show(name: str, title: str, text: str) -> None:
        tables[name] = text
        print(f"## {title}\n\n{text}", flush=True)

    with Session(dtexl, TRACE_CACHE) as session:
        for name, (title, run) in SECTIONS.items():
            if name in (options.only or SECTIONS):
                report = run(session)
                targets += report.targets
                show(name, title, report.text)
        show("machine", "Machine", textwrap.fill(session.machine(), 110) + "\n")
    if targets:
        show("targets", "Targets", targets_table(targets))
    if options.update:
        write_whole(options.update, refreshed_page(options.update, tables, "bench"))


if __name__ == "__main__":
    try:
        main(Path(sys.argv[1]).absolute(), sys.argv[2:])
    except (BenchError, PaperError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(2)
    except KeyboardInterrupt:
        sys.exit(130)
