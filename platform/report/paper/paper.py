"""Runs the DTexL paper's experiments, and summarises them in Markdown. `./run paper` calls this."""

import argparse
import subprocess
import sys
import tomllib
from pathlib import Path

from paper_markdown import refreshed_page, write_whole
from paper_results import Paper, PaperError
from paper_tables import SECTIONS

ROOT = Path(__file__).resolve().parents[3]
STUDIES = ROOT / "configs" / "studies"


def parse_arguments(words: list[str]) -> tuple[argparse.Namespace, list[str]]:
    parser = argparse.ArgumentParser(
        prog="./run paper",
        allow_abbrev=False,
        description="Run the DTexL paper's experiments, and summarise them.",
        epilog="Other options, such as -j, --frames, --set, --check and --force, go to dtexl study.",
    )
    parser.add_argument("--quick", action="store_true", help="the same experiments on frame 0 alone")
    parser.add_argument(
        "-o", "--out", type=Path, metavar="DIR", help="default: out/paper, or out/paper-quick"
    )
    parser.add_argument(
        "--workload", action="append", default=[], help="run this in place of the suite; repeatable"
    )
    parser.add_argument(
        "--update", type=Path, metavar="PAGE.md", help="also refresh the tables between its markers"
    )
    parser.add_argument("--no-run", action="store_true", help="summarise the results in DIR as they are")
    options, for_study = parser.parse_known_args(words)
    if options.no_run and (for_study or options.workload):
        parser.error(f"--no-run runs nothing, so it has no use for {(for_study or ['--workload'])[0]}")
    options.out = options.out or Path("out/paper-quick" if options.quick else "out/paper")
    return options, for_study


def make_missing_captures() -> None:
    studies = [STUDIES / f"paper-{name}.toml" for name in ("headline", "modern")]
    suite = [capture for study in studies for capture in tomllib.loads(study.read_text("utf-8"))["workloads"]]
    missing = [Path(capture).stem for capture in suite if not (STUDIES / capture).exists()]
    if missing:
        subprocess.run([ROOT / "run", "suite", *missing], stdout=sys.stderr, check=True)


def study_command(dtexl: str, options: argparse.Namespace, for_study: list[str]) -> list[str]:
    command = [
        dtexl,
        "study",
        *map(str, sorted(STUDIES.glob("paper-*.toml"))),
        f"--out={options.out}",
        *for_study,
    ]
    command += [f"--workload={workload}" for workload in options.workload]
    given = {word.partition("=")[0] for word in for_study}
    if "--images" not in given:
        command.append("--images=none")
    if options.quick and "--frames" not in given:
        command.append("--frames=0")
    return command


def main(dtexl: str, words: list[str]) -> None:
    options, for_study = parse_arguments(words)
    summary_file = options.out / "paper.md"
    if options.update:  # A bad marker should show before the long wait.
        refreshed_page(options.update, {make.__name__: "" for _, make in SECTIONS})
    if not options.no_run:
        if not options.workload:
            make_missing_captures()
        command = study_command(dtexl, options, for_study)
        if "--check" in for_study:
            subprocess.run(command, check=True)
            return
        summary_file.unlink(missing_ok=True)
        subprocess.run(command, stdout=subprocess.DEVNULL, check=True)  # Its log names each failure.

    paper = Paper(options.out)
    tables = {make.__name__: make(paper) for _, make in SECTIONS}
    summary = "# The DTexL paper's experiments\n" + "".join(
        f"\n## {title}\n\n{tables[make.__name__]}" for title, make in SECTIONS
    )
    write_whole(summary_file, summary)
    if options.update:
        write_whole(options.update, refreshed_page(options.update, tables))
    sys.stdout.buffer.write(summary.encode())
    sys.stdout.flush()
    print(f"This summary is in {summary_file}, beside each study's summary.csv", file=sys.stderr)


if __name__ == "__main__":
    try:
        main(sys.argv[1], sys.argv[2:])
    except subprocess.CalledProcessError as error:
        sys.exit(max(error.returncode, 1))  # It has said why.
    except (PaperError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(2)
    except KeyboardInterrupt:
        print("\nStopped. The same command goes on from here.", file=sys.stderr)
        sys.exit(130)
