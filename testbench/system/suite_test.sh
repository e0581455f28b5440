#!/usr/bin/env bash
# Tries the suite's script ($1) and its preloaded library ($2), with a stand-in for dtexl and so with no game.
set -euo pipefail

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
script=$1
mkdir "$scratch/the build"
cd "$scratch"
cp "$2" "the build"

# Its capture holds what a game would have seen.
cat >"the build/dtexl" <<'END'
#!/usr/bin/env bash
[[ $* != *armagetronad* ]] || { echo "error: no cycles"; exit 2; }
{
  echo "$*"
  env
  echo "account=$(getent passwd $UID | cut -d: -f6)"
  echo "luck=$(od -An -tu4 -N4 /dev/urandom | tr -d ' ')"
} >"$3"
END
chmod +x "the build/dtexl"

suite() { DISPLAY=:7 XDG_CONFIG_HOME=/mine "$script" "the build/dtexl" captures "$@" >out 2>err; }
has() { grep -qE "$1" "$2" || { echo "line ${BASH_LINENO[0]}: $2 lacks $1" && cat "$2" && exit 1; }; }

suite neverball pong || echo "status $?" >>err
has 'no workload "pong"; there are: .*neverball' err
has 'status 2' err
[[ ! -e captures ]]

# A failure is explained, and stops no other workload.
suite || echo "status $?" >>err
has 'error: no cycles' err
has 'not captured: armagetron\.' err
has 'status 1' err
(($(find captures -name '*.dtx' | wc -l) == 11))
[[ $(cd captures && echo ./*.log) == ./armagetron.log ]]

# A game has only its own input and its own home, which is gone afterwards.
has '^DTEXL_INPUT_20=key Down$' captures/tuxracer.dtx
[[ $(<captures/neverball.dtx) != *@(DTEXL_INPUT|DISPLAY|XDG_)* ]]
home=$(sed -n 's/^HOME=//p' captures/tuxracer.dtx)
[[ $home == */tuxracer && ! -e $home ]]
has "^account=$home$" captures/tuxracer.dtx
has '^luck=0$' captures/openarena-gl1.dtx

has ' --opengl 2.1 ' captures/stk-hacienda.dtx
has ' --opengl 3.3 ' captures/stk-forward.dtx
has ' --opengl 3.3 ' captures/stk-advanced.dtx

echo kept >captures/neverball.dtx
suite neverball
has 'neverball is already captured' err
has kept captures/neverball.dtx
