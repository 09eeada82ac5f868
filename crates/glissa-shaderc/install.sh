#!/bin/sh
# Installs the built C library under each name that libshaderc goes by: install.sh PREFIX [BUILD_FOLDER]
set -eu
here=$(dirname "$0")
prefix=${1:?give the folder to install in}
built=${2:-$here/../../target/release}
suffix=so
[ "$(uname)" = Darwin ] && suffix=dylib

mkdir -p "$prefix/include/shaderc" "$prefix/lib/pkgconfig"
cp "$here/include/shaderc/shaderc.h" "$prefix/include/shaderc/"
cp "$here/shaderc.pc" "$prefix/lib/pkgconfig/"
cp "$built/libglissa_shaderc.a" "$prefix/lib/libshaderc_combined.a"
cp "$built/libglissa_shaderc.$suffix" "$prefix/lib/libshaderc_shared.$suffix"
for name in "libshaderc.$suffix" "libshaderc.$suffix.1" "libshaderc_shared.$suffix.1"; do
    ln -sf "libshaderc_shared.$suffix" "$prefix/lib/$name"
done
