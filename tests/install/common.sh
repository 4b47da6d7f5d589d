# shellcheck shell=bash disable=SC2034
# What the tests here share. Each starts in an empty folder, with the environment that CMakeLists.txt sets.

here=$(cd "$(dirname "$0")" && pwd)
checkout=${here%/tests/install}
scratch=$(realpath "$(mktemp -d)")
trap 'rm -rf "$scratch"' EXIT
cd "$scratch" || exit
unset LD_LIBRARY_PATH
export TILLER_DRIVER=emulator TILLER_CACHE_DIR=$scratch/cache

fail() {
  printf 'FAILED: %s\n' "$*"
  exit 1
}

# require PROGRAM...: skips the test if one is missing.
require() {
  local program
  for program; do
    command -v "$program" >/dev/null || { echo "skipped: needs $program" && exit 77; }
  done
}

# expect TEXT COMMAND...: the command succeeds, and prints the text.
expect() {
  local text=$1 output
  shift
  output=$("$@") && [[ $output == *"$text"* ]] && return
  fail "$*"$'\n'"expected: $text"$'\n'"got: $output"
}

# build_consumer SOURCE BINARY [CMAKE_OPTION...]
build_consumer() {
  "$CMAKE" -S "$1" -B "$2" -Dtl-expected_DIR="$TL_EXPECTED_DIR" "${@:3}"
  "$CMAKE" --build "$2"
}

# build_with_pkg_config PREFIX PROGRAM: builds c/main.c with a plain compiler.
build_with_pkg_config() {
  local flags
  read -ra flags <<<"$CFLAGS $LDFLAGS $(PKG_CONFIG_PATH=$1/$LIBDIR/pkgconfig "$PKG_CONFIG" ${3:+--static} --cflags --libs tiller_c)"
  "$CC" -std=c99 -o "$2" "$here/c/main.c" ${3:+-Wl,-Bstatic} "${flags[@]}" -Wl,-Bdynamic
}
