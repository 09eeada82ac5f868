#!/bin/sh
# Installs the built library under the names of glslang's libraries: install.sh PREFIX [BUILD_FOLDER]
set -eu
# shellcheck source=crates/glissa-glslang/install-common.sh
. "$(dirname "$0")/install-common.sh"

mkdir -p "$lib/cmake/glslang"
cp -R "$here/glslang" "$prefix/include/"
cp "$here"/package/glslang-config*.cmake "$here"/package/*-libraries.cmake "$lib/cmake/glslang/"
cp "$here/package/glslang.pc" "$lib/pkgconfig/glslang.pc"
cp "$here/package/glslang.pc" "$lib/pkgconfig/spirv.pc"
if is_for_windows glissa_glslang; then
    install_for_windows glissa_glslang glslang-static glslang SPIRV glslang-default-resource-limits
    exit
fi

versioned=so.16
[ "$suffix" = so ] || versioned=16.dylib
rm -f "$lib/libglslang.$versioned"
cp "$built/libglissa_glslang.$suffix" "$lib/libglslang.$versioned"
"$here/export-only.sh" "$built/libglissa_glslang.a" "$lib/libglslang.a" 'glslang_*' 'glissa_*'
ln -sf "libglslang.$versioned" "$lib/libglslang.$suffix"
for name in SPIRV glslang-default-resource-limits; do
    ln -sf "libglslang.$versioned" "$lib/lib$name.$suffix"
    ln -sf "libglslang.$versioned" "$lib/lib$name.$versioned"
done
# FindVulkan asks for these.
install_empty_archives SPIRV glslang-default-resource-limits MachineIndependent GenericCodeGen OSDependent OGLCompiler
