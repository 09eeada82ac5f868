#!/bin/sh
# Installs the built library under each name that glslang's go by: install.sh PREFIX [BUILD_FOLDER]
set -eu
here=$(dirname "$0")
prefix=${1:?give the folder to install in}
built=${2:-$here/../../target/release}
lib=$prefix/lib
suffix=so versioned=so.16
[ "$(uname)" = Darwin ] && suffix=dylib versioned=16.dylib

mkdir -p "$prefix/include" "$lib/pkgconfig" "$lib/cmake/glslang"
cp -R "$here/glslang" "$prefix/include/"
cp "$here"/package/*.cmake "$lib/cmake/glslang/"
cp "$here/package/glslang.pc" "$lib/pkgconfig/glslang.pc"
cp "$here/package/glslang.pc" "$lib/pkgconfig/spirv.pc"
rm -f "$lib/libglslang.$versioned"
cp "$built/libglissa_glslang.$suffix" "$lib/libglslang.$versioned"
"$here/export-only.sh" "$built/libglissa_glslang.a" "$lib/libglslang.a" 'glslang_*' 'glissa_*'
ln -sf "libglslang.$versioned" "$lib/libglslang.$suffix"
for name in SPIRV glslang-default-resource-limits; do
    ln -sf "libglslang.$versioned" "$lib/lib$name.$suffix"
    ln -sf "libglslang.$versioned" "$lib/lib$name.$versioned"
done
# FindVulkan and older link lines name these. All that they held is in libglslang.
for name in SPIRV glslang-default-resource-limits MachineIndependent GenericCodeGen OSDependent OGLCompiler; do
    echo '!<arch>' >"$lib/lib$name.a"
done
