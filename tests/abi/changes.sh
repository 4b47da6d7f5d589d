#!/usr/bin/env bash
# Makes one change at a time to a copy of the C API, and checks what scripts/abi says of it.
set -euo pipefail
root=$(cd "$(dirname "$0")/../.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
cp -R "$root/scripts" "$root/capi" .
scripts/abi --update
cp -R capi released

# check EXPRESSION: edits the headers and the version script with sed, and runs the check.
check() {
  rm -r capi && cp -R released capi
  sed -i -E "$1" capi/include/tiller/c/*.h capi/exports.map
  if diff -rq released capi >/dev/null; then echo "FAILED: '$1' changes nothing" && exit 1; fi
  scripts/abi >report 2>&1
}

accepts() {
  check "$2" || { echo "FAILED: refused $1" && cat report && exit 1; }
}

# refuses WHAT EXPRESSION NAME: the report names what broke.
refuses() {
  if check "$2" || ! grep -q "would break" report || ! grep -q "$3" report; then
    echo "FAILED: did not report $1" && cat report && exit 1
  fi
}

grow='s/^\} TiRuntimeOptions;/uint64_t added; &/'
accepts "a new function" 's/^TI_API uint32_t ti_library_get_version/TI_API void ti_added(void); &/'
accepts "a new constant" 's/TI_ERROR_SUCCESS = 0,/& TI_ERROR_ADDED = -999,/'
accepts "a new last field" "$grow"
accepts "a new version" 's/^(#define TI_VERSION ).*/\1 TI_MAKE_VERSION(99, 0, 0)/'

refuses "a lost function" '/^TI_API TiError ti_runtime_destroy/d' ti_runtime_destroy
refuses "a wider result" 's/uint32_t (ti_library_get_version)/uint64_t \1/' ti_library_get_version
refuses "a new parameter" 's/(ti_runtime_destroy\(TiRuntime runtime)/\1, int flags/' ti_runtime_destroy
refuses "a new symbol version" 's/TILLER_0.1/TILLER_0.0/' ti_runtime_create
refuses "a renumbered constant" 's/TI_ERROR_IO = -104/TI_ERROR_IO = -999/' TI_ERROR_IO
refuses "a lost constant" '/TI_ERROR_IO = /d' TI_ERROR_IO
refuses "a changed macro" 's/^(#define TI_FOREVER ).*/\1 (-1)/' TI_FOREVER
refuses "a field in the middle" 's/const char\* nvrtc;/const char* added; &/' TiRuntimeOptions
refuses "a changed field beside a new one" "$grow; s/TiBool allow_emulator/float allow_emulator/" allow_emulator
refuses "a longer struct that has no size" 's/^\} TiArgument;/uint64_t added; &/' TiArgument
