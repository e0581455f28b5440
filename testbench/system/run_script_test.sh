#!/usr/bin/env bash
# Tries a copy of the run script, given as $1, with stand-ins for the package tools and the build tools.
# shellcheck disable=SC2016  # The stand-ins expand their own variables.
set -euo pipefail

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
mkdir -p "$scratch"/{tools,caller,"the project/build"}
project="$scratch/the project"
cp "$1" "$project/run"
cd "$scratch/caller"

stand_in() {
  { echo '#!/usr/bin/env bash' && cat; } >"$1"
  chmod +x "$1"
}
stand_in ../tools/dpkg-query <<'END'
for package in "${@:3}"; do
  [[ " $ABSENT " == *" $package "* ]] || printf ' %s=installed ' "$package"
done
END
stand_in ../tools/apt-get <<<'echo "apt-get $*"; exit "$APT_STATUS"'
stand_in ../tools/dpkg-deb <<<'mkdir -p "$3"'
stand_in ../tools/sudo <<<'exec "$@"'
stand_in ../tools/cmake <<<'echo "cmake $*"; touch "$4/build.ninja" "$4/CMakeCache.txt"'
stand_in ../tools/ninja <<<'echo "ninja: no work to do."'
stand_in ../tools/ctest <<<'echo "ctest $*"'
stand_in "$project/build/dtexl" <<<'printf "%s|" "${PWD##*/}" "$@"; exit 3'
export PATH=$scratch/tools:$PATH ABSENT='' APT_STATUS=0
unset DTEXL_WERROR

# expect STATUS STDOUT_PATTERN STDERR_PATTERN ARGS...
expect() {
  local status=0
  "$project/run" "${@:4}" >out 2>err || status=$?
  # shellcheck disable=SC2053  # The right-hand sides are patterns.
  [[ $status == "$1" && $(<out) == $2 && $(<err) == $3 ]] && return
  echo "line ${BASH_LINENO[0]}: status $status"
  cat out err
  exit 1
}

# The first build leaves the tests out. Later ones are silent, and arguments and status pass through.
expect 3 'caller|compare|builtin:city|*' 'cmake *-DDTEXL_TESTS=OFF'
expect 3 'caller|info|my scene.glb|' '' info 'my scene.glb'

stand_in ../tools/python3 <<<'printf "%s|" "${@##*/}"'
expect 0 '-B|paper.py|dtexl|--quick|' '' paper --quick
expect 0 '-B|bench.py|dtexl|--only|growth|' '' bench --only growth

stand_in ../tools/cpack <<<'printf "%s|" "${@##*/}"'
expect 0 '--config|CPackConfig.cmake|-B|packages|-G|TGZ|' '' package -G TGZ

# Only what is missing is installed, and the tests' packages only for the tests.
ABSENT='libpng-dev libgtest-dev'
expect 3 'caller|list|' '*installing with apt-get: libpng-dev*install --no-install-recommends libpng-dev' list
expect 0 'ctest *-R Cache' '*libpng-dev libgtest-dev*-DDTEXL_TESTS=ON' test -R Cache

# Slurm's daemons are unpacked, once, and never installed.
ABSENT='munge slurmd'
rmdir "$project/build/slurm"
expect 0 'ctest *' 'run: unpacking*download munge slurmctld slurmd slurm-client*' test
expect 0 'ctest *' 'cmake *' test

# A sanitized build has its own folder, and a report fails the run even if every test passes.
expect 0 'ctest *build-address *-R Cache' '*build-address *-DDTEXL_SANITIZE=address,undefined*' \
  test --sanitize address -R Cache
expect 0 'ctest *build-thread *-L threaded' '*-DDTEXL_SANITIZE=thread*' test --sanitize=thread
expect 2 '' '*takes address or thread, not "memory"' test --sanitize memory
stand_in ../tools/ctest <<<'path=${TSAN_OPTIONS#*\"}; echo "$REPORT" >"${path%\"*}.1"'
REPORT='data race' expect 1 '' '*a sanitizer wrote*data race' test --sanitize thread
REPORT='WARNING: ASan is ignoring requested __asan_handle_no_return' expect 0 '' '*' test --sanitize address
stand_in ../tools/ctest <<<'exit "$CTEST_STATUS"'
CTEST_STATUS=0 expect 0 '' '*' test --sanitize thread
CTEST_STATUS=8 expect 8 '' '*' test --sanitize thread

# A mistake is refused before the build, and a finding fails the run.
mkdir -p "$project"/{testbench/fuzz,build-fuzz}
cp "${1%/*}/testbench/fuzz/fuzz.sh" "$project/testbench/fuzz"
stand_in "$project/build-fuzz/fuzz" <<<'echo "DONE $*"; [[ $1 != --dtx ]]'
expect 2 '' 'error: there is no fuzzer or option "png"*' fuzz png
expect 2 '' 'error: --minutes is ""*' fuzz job --minutes
expect 0 'job: *DONE --job *-max_total_time=120 *' '*-DDTEXL_SANITIZE=fuzzer-no-link,*' fuzz --minutes 2 job
expect 1 'tgsi: *virgl: *dtx: FAILED*job: *-max_total_time=1200 *' '*' fuzz

ABSENT=libpng-dev
APT_STATUS=100
expect 1 '' '*As root*apt-get install libpng-dev' list
