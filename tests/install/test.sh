#!/usr/bin/env bash
# Installs a build, moves the prefix, and uses it as other projects would. CMakeLists.txt sets the environment.
set -euo pipefail
build=$1 libdir=$2 toolkit=$3
here=$(cd "$(dirname "$0")" && pwd)

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
unset LD_LIBRARY_PATH
export TILLER_DRIVER=emulator TILLER_CACHE_DIR=$scratch/cache
prefix=$scratch/moved

# expect TEXT COMMAND...: the command succeeds, and prints the text.
expect() {
  local text=$1 output
  shift
  output=$("$@") && [[ $output == *"$text"* ]] && return
  printf 'FAILED: %s\nexpected: %s\ngot: %s\n' "$*" "$text" "$output"
  exit 1
}

# build_consumer SOURCE BINARY [CMAKE_OPTION...]
build_consumer() {
  "$CMAKE" -S "$1" -B "$2" -DCMAKE_PREFIX_PATH="$prefix" -Dtl-expected_DIR="$TL_EXPECTED_DIR" "${@:3}"
  "$CMAKE" --build "$2"
}

echo "== The prefix holds what is promised, and names no folder of this machine"
"$CMAKE" --install "$build" --prefix installed >/dev/null
mv installed "$prefix"
ls "$prefix/$libdir"/{libtiller.a,libtiller_c.so.1,libtiller_emulator.so,tiller-emulator/libcuda.so.1}
if grep -rF -e "$build" -e "${here%/tests/install}/" -e "$toolkit/include" -e "$scratch" \
  "$prefix/$libdir"/{cmake,pkgconfig}; then exit 1; fi
expect "emulator  $(realpath "$prefix/$libdir")/libtiller_emulator.so" "$prefix/bin/tiller" doctor

echo "== C++ programs build with no CUDA header, and find the emulator"
cp -R "$here" "my project"
build_consumer "my project/cpp" cpp
expect "2 4 6" cpp/first_example
expect "C++17: TI_ERROR_INVALID_ARGUMENT" cpp/cpp17
expect "answer(i32*) after TI_ERROR_OUT_OF_MEMORY" cpp/embedded

echo "== C programs run an embedded module with no NVRTC"
build_consumer "my project/c" c
for program in c/shared c/static; do expect 42 env TILLER_NVRTC=none "$program"; done

echo "== The module is built again after a nested header changes, and not otherwise"
touch unchanged
"$CMAKE" --build c
[[ ! c/answer.tim -nt unchanged ]]
echo "#define BASE 50" >"my project/c/include/base.h"
"$CMAKE" --build c
for program in c/shared c/static; do expect 52 "$program"; done

echo "== pkg-config is enough for a plain compiler"
read -ra flags <<<"$CFLAGS $LDFLAGS $(PKG_CONFIG_PATH=$prefix/$libdir/pkgconfig "$PKG_CONFIG" --cflags --libs tiller_c)"
"$CC" -std=c99 -o plain "$here/c/main.c" "${flags[@]}"
expect 52 ./plain c/answer.tim

echo "== A cross build takes the command from PATH, and not from the prefix"
mkdir host
mv "$prefix/bin/tiller" host/tiller
touch "$prefix/bin/tiller" && chmod +x "$prefix/bin/tiller"
PATH=$scratch/host:$PATH build_consumer "my project/c" cross -DCMAKE_SYSTEM_NAME=Linux
cmp cross/answer.tim c/answer.tim
