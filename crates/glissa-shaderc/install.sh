#!/bin/sh
# Installs the built C library under each of libshaderc's names: install.sh PREFIX [BUILD_FOLDER]
set -eu
# shellcheck source=crates/glissa-glslang/install-common.sh
. "$(dirname "$0")/install-common.sh"

cp -R "$here/include/shaderc" "$prefix/include/"
cp "$here/shaderc.pc" "$lib/pkgconfig/"
if is_for_windows glissa_shaderc; then
    install_for_windows glissa_shaderc shaderc_combined shaderc_shared shaderc
    exit
fi

for name in shaderc_combined shaderc_static; do
    sed -e 's/-lshaderc_shared$/-lshaderc_combined -lpthread -ldl -lm/' -e '/^Libs.private/d' "$here/shaderc.pc" \
        >"$lib/pkgconfig/$name.pc"
done
"$here/export-only.sh" "$built/libglissa_shaderc.a" "$lib/libshaderc_combined.a" 'shaderc_*'
ln -sf libshaderc_combined.a "$lib/libshaderc.a"
ln -sf libshaderc_combined.a "$lib/libshaderc_shared.a"

shared=$lib/libshaderc_shared.$suffix
rm -f "$shared"
if [ "$suffix" = so ]; then
    # Cargo's shared library has no SONAME, so that it works where it lies. This one is linked with libshaderc's.
    ${CC:-cc} -shared -o "$shared" -Wl,-soname,libshaderc_shared.so.1,--gc-sections,-S \
        -Wl,--whole-archive "$lib/libshaderc_combined.a" -Wl,--no-whole-archive -lpthread -ldl -lm
else
    cp "$built/libglissa_shaderc.$suffix" "$shared"
fi
for name in "libshaderc.$suffix" "libshaderc.$suffix.1" "libshaderc_shared.$suffix.1"; do
    ln -sf "libshaderc_shared.$suffix" "$lib/$name"
done
