#!/usr/bin/env bash
# Makes a package with the CPack generator that is named, unpacks it, and runs a kernel with what it holds.
set -euo pipefail
# shellcheck source=tests/install/common.sh
source "$(dirname "$0")/common.sh"

if [[ $1 == DEB ]]; then require dpkg-deb dpkg-shlibdeps file; fi
"$CPACK" --config "$BUILD/CPackConfig.cmake" -G "$1" -B packages

if [[ $1 == TGZ ]]; then
  tar -xzf packages/tiller-*.tar.gz
  prefix=$(echo "$scratch"/tiller-*)
else
  deb=$(echo packages/tiller_*.deb)
  dpkg-deb --extract "$deb" root
  prefix=$scratch/root/usr

  echo "== It depends on what its programs load and its headers include, and on nothing of NVIDIA's"
  depends=$(dpkg-deb --field "$deb" Depends)
  for package in libexpected-dev libc6 libstdc++6 libzstd1 liblz4-1; do expect "$package" echo "$depends"; done
  [[ ! $depends =~ cuda|nvidia|nvrtc|tiller ]] || fail "it depends on $depends"

  echo "== The emulator does not take the place of NVIDIA's driver"
  expect "tiller-emulator/libcuda.so.1" find "$prefix" -name 'libcuda*'
  [[ ! -e $prefix/$LIBDIR/libcuda.so.1 ]] || fail "libcuda.so.1 is on the loader's path"
fi

echo "== The command, find_package and pkg-config work"
expect "emulator  $prefix/$LIBDIR/libtiller_emulator.so" "$prefix/bin/tiller" doctor
build_consumer "$here/c" c -DCMAKE_PREFIX_PATH="$prefix"
build_with_pkg_config "$prefix" plain
expect 42 c/shared
expect 42 c/static
expect 42 ./plain c/answer.tim

if [[ $1 == TGZ ]]; then
  echo "== The blur example builds alone, and gives the CPU's result"
  build_consumer "$checkout/examples/12_blur" blur -DCMAKE_PREFIX_PATH="$prefix" -Dtl-expected_DIR="$TL_EXPECTED_DIR"
  expect "match the CPU's" blur/example_12_blur
fi

echo "== The heat example builds alone"
build_consumer "$checkout/examples/08_heat_c" heat -DCMAKE_PREFIX_PATH="$prefix"
expect "Wrote heat.ppm" heat/example_08_heat_c
