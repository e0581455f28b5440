#!/usr/bin/env bash
# Captures the suite's workloads from Debian's games. ./run suite installs the games and calls this.
#
#   suite.sh DTEXL FOLDER [NAME...]
set -euo pipefail

width=1960 height=768 frame_count=10 opengl=2.1

# Each workload is a function of that name. It runs in a new, empty home, writes the game's settings there,
# and calls capture.
workloads=(
  stk-hacienda stk-cocoa-temple openarena-gl1 openarena-glsl neverball
  tuxracer armagetron supertux-antarctica supertux-forest chromium-bsu
  stk-forward stk-advanced
)

stk-hacienda() { supertuxkart hacienda; }
stk-cocoa-temple() { supertuxkart cocoa_temple; }
stk-forward() { opengl=3.3 supertuxkart hacienda --disable-dynamic-lights; }
# Not --enable-ibl: its reflections read the frame before, so all 900 would have to be drawn.
stk-advanced() {
  opengl=3.3 supertuxkart hacienda --enable-dynamic-lights --shadows=512 --enable-ssao --enable-bloom \
    --enable-glow --enable-light-shaft --enable-mlaa --enable-dof
}
openarena-gl1() { openarena 500 opengl1; }
openarena-glsl() { openarena 100 opengl2; } # Early, because every frame on the way has to be drawn.
supertux-antarctica() { supertux world1/welcome_antarctica; }
supertux-forest() { supertux world2/welcome_forest; }

# The computer drives. Offered OpenGL 2.1, the game picks its legacy renderer.
supertuxkart() {
  settings .config/supertuxkart/config-0.10/config.xml \
    '<?xml version="1.0"?>' '<stkconfig version="8">' '<enable_internet value="2"/>' '</stkconfig>'
  capture 900 supertuxkart --screensize="${width}x$height" --windowed --no-sound --xmas=2 --easter=2 \
    --track="$1" --numkarts=4 --seed=1 --profile-time=60 -R "${@:2}"
}

openarena() {
  capture "$1" openarena +set net_enabled 0 +set cl_motd 0 +set com_hunkMegs 256 +set s_initsound 0 \
    +set r_mode -1 +set r_customwidth "$width" +set r_customheight "$height" +set r_fullscreen 0 \
    +set cl_renderer "$2" +set timedemo 1 +set nextdemo quit +demo demo088-test1
}

neverball() {
  settings .neverball/neverballrc "width $width" "height $height" 'fullscreen 0' 'vsync 0'
  capture 400 neverball -r /usr/share/games/neverball/gui/demo1.nbr
}

# It uploads vertex colours that it never set, so malloc is told to clear them.
tuxracer() {
  at 10 key Return
  at 20 key Down
  at 30 key Return
  at 40 key Return
  capture 700 env MALLOC_PERTURB_=255 etr
}

# Without Down, the menu would open a network game.
armagetron() {
  settings .armagetronad/var/user.cfg 'FIRST_USE 0' 'TALK_TO_MASTER 0'
  at 10 key Return
  at 20 key Return
  at 30 key Down
  at 40 key Return
  capture 400 armagetronad -f
}

supertux() {
  at 60 keydown Return
  at 65 keyup Return
  at 90 keydown Right
  capture 180 supertux2 --window --geometry "${width}x$height" --renderer opengl20 --disable-sound \
    --disable-music "/usr/share/games/supertux2/levels/$1.stl"
}

chromium-bsu() {
  settings .chromium-bsu "screenWidth $width" "screenHeight $height" 'full_screen 0'
  at 10 key Return
  at 30 mousedown 1
  capture 540 chromium-bsu --window --noaudio
}

say() { printf 'suite: %s\n' "$*" >&2; }

# settings FILE LINE...
settings() {
  mkdir -p "$(dirname "$1")"
  printf '%s\n' "${@:2}" >"$1"
}

# at FRAME XDOTOOL_COMMAND...: input that the game gets after that frame.
at() { inputs+=("DTEXL_INPUT_$1=${*:2}"); }

# capture FIRST_FRAME GAME ARGS...: none of the user's environment reaches the game. That leaves it no display,
# so dtexl starts a private one, and the input cannot reach the user's desktop.
capture() {
  ln -s "$(dirname "$dtexl")/libdtexl_preload_player.so" player.so # LD_PRELOAD would split a path at a space.
  timeout --foreground "$time_limit_s" "${wrappers[@]}" \
    env -i PATH=/usr/games:/usr/bin:/bin HOME="$PWD" TMPDIR="$PWD" LD_PRELOAD="$PWD/player.so" \
    SDL_AUDIODRIVER=dummy ALSOFT_DRIVERS=null "${inputs[@]}" \
    "$dtexl" capture -o "$file" --frames "$1-$(($1 + frame_count - 1))" --fixed-step 60 \
    --opengl "$opengl" --screen "${width}x$height" -- "${@:2}"
}

# wrap_games LOSS COMMAND...: containers often forbid these commands, and the suite can do without.
wrap_games() {
  if "${@:2}" true 2>/dev/null; then
    wrappers+=("${@:2}")
  else
    say "this system does not allow \"${*:2}\", so $1"
  fi
}

# Returns 1 after saying why, if the workload could not be captured.
make_workload() {
  local name=$1 file=$folder/$1.dtx log=$folder/$1.log inputs=() status=0
  mkdir "$homes/$name"
  (cd "$homes/$name" && "$name") </dev/null >"$log" 2>&1 || status=$?
  if ((status == 0)); then
    echo "$file"
    rm "$log"
    return
  fi
  ((status != 124)) || echo "it did not reach its frames in $time_limit_s s" >>"$log"
  say "$name failed. $log ends:"
  tail -n 5 "$log" | sed 's/^/  /' >&2
  return 1
}

dtexl=$(realpath "$1") folder=$(realpath -m "$2") time_limit_s=900
shift 2
(($# > 0)) || set -- "${workloads[@]}"
for name; do
  if ! printf '%s\n' "${workloads[@]}" | grep -qxFe "$name"; then
    say "there is no workload \"$name\"; there are: ${workloads[*]}"
    exit 2
  fi
done

wrappers=()
wrap_games "only their settings keep the games offline" unshare --map-current-user --net
wrap_games "games that sort by address may not repeat" setarch --addr-no-randomize

mkdir -p "$folder"
homes=$(mktemp -d)
trap 'rm -rf "$homes"' EXIT
trap 'exit 130' INT

count=0 failed=()
for name; do
  progress="[$((++count))/$#] $name"
  if [[ -f $folder/$name.dtx ]]; then
    say "$progress is already captured"
  else
    say "$progress"
    make_workload "$name" || failed+=("$name")
  fi
done
if ((${#failed[@]} > 0)); then
  say "not captured: ${failed[*]}. The others are in $folder; run this again to retry"
  exit 1
fi
