"""Checks that libraries leave their host's process alone. Usage: manners_test.py NM COMPILER ARCHIVE..."""

import re
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

WRITABLE = re.compile(r"\.(data(?!\.rel\.ro)|bss|tdata|tbss)|\*COM\*")

# What the compiler and other libraries' headers define, and constants that must be built at run time.
NOT_MUTABLE = re.compile(
    r"(guard variable for )?(DW\.ref\.|__odr_asan|__gcov|(std|sc_core|sc_dt|tlm|tinygltf)::"
    r"|dtexl::gltf::.*objects\(\)::table$|dtexl::resolve\(.*::entries$|dtexl::compressed_formats\(\)::rows$)"
)

THE_HOSTS = re.compile(
    r"(main|sc_main|exit|_exit|_Exit|quick_exit|signal|sigaction|setlocale)$"
    r"|std::(set_terminate|set_new_handler|locale::global)\("
    r"|sc_core::(sc_stop|sc_set_stop_mode|sc_set_time_resolution|sc_set_default_time_unit)\("
    r"|sc_core::sc_report_handler::(set_|stop_after|suppress|force)"
    r"|spdlog::(set_|flush_on|flush_every|drop|shutdown|register_logger|details::registry::)"
)


def offences(binary: str | Path) -> set[str]:
    listing = subprocess.check_output([NM, "--demangle", "--format=sysv", binary], text=True)
    found = set()
    for cells in (line.rsplit("|", 6) for line in listing.splitlines()):
        if len(cells) != 7:
            continue
        name, section = cells[0].strip(), cells[6].strip()
        if THE_HOSTS.match(name) or (WRITABLE.match(section) and not NOT_MUTABLE.match(name)):
            found.add(name)
    return found


PLANTED = """
#include <cstdlib>
namespace sc_core { void sc_stop(); struct sc_report_handler { static void set_handler(); }; }
namespace spdlog { void set_level(); }
namespace dtexl {
int zero, one = 1;
thread_local int own;
extern const char* const constant = "";
int count() { static int calls; return ++calls; }
}
extern "C" int sc_main() {
  sc_core::sc_stop(), sc_core::sc_report_handler::set_handler(), spdlog::set_level(), std::exit(1);
}
"""


class Manners(unittest.TestCase):
    def test_the_libraries_have_no_mutable_global_and_call_nothing_that_is_the_hosts(self) -> None:
        self.assertTrue(ARCHIVES)
        for archive in ARCHIVES:
            with self.subTest(Path(archive).name):
                self.assertEqual(offences(archive), set())

    def test_planted_offences_are_found(self) -> None:
        with tempfile.TemporaryDirectory() as folder:
            planted = Path(folder, "planted.o")
            subprocess.run([COMPILER, "-xc++", "-c", "-", "-o", planted], input=PLANTED.encode(), check=True)
            found = {name.removesuffix("()").split("::")[-1] for name in offences(planted)}
        expected = {"zero", "one", "own", "calls", "sc_main", "sc_stop", "set_handler", "set_level", "exit"}
        self.assertEqual(found, expected)


if __name__ == "__main__":
    NM, COMPILER, *ARCHIVES = sys.argv[1:]
    unittest.main(argv=sys.argv[:1])
