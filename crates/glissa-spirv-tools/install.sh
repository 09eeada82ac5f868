#!/bin/sh
# Installs the built library under the names of SPIRV-Tools' libraries: install.sh PREFIX [BUILD_FOLDER]
set -eu
# shellcheck source=crates/glissa-glslang/install-common.sh
. "$(dirname "$0")/install-common.sh"

cp -R "$here/include/spirv-tools" "$prefix/include/"
cp "$here/package/SPIRV-Tools.pc" "$lib/pkgconfig/"
for name in SPIRV-Tools SPIRV-Tools-opt; do
    mkdir -p "$lib/cmake/$name"
    cp "$here/package/config.cmake" "$lib/cmake/$name/${name}Config.cmake"
    cp "$here"/package/*-libraries.cmake "$lib/cmake/$name/"
done
if is_for_windows glissa_spirv_tools; then
    install_for_windows glissa_spirv_tools SPIRV-Tools-static SPIRV-Tools SPIRV-Tools-opt
    exit
fi

# The names of SPIRV-Tools are for linking only. A program asks for the library by its own name when it starts.
shared=libglissa_spirv_tools.$suffix
rm -f "$lib/$shared"
cp "$built/$shared" "$lib/"
ln -sf "$shared" "$lib/libSPIRV-Tools.$suffix"
"$here/export-only.sh" "$built/libglissa_spirv_tools.a" "$lib/libSPIRV-Tools.a" 'glissa_spv_*'
install_empty_archives SPIRV-Tools-opt
