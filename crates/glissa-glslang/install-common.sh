# What the install.sh of each C library shares. It reads their arguments: PREFIX [BUILD_FOLDER]
# shellcheck shell=sh disable=SC2034 # the scripts use these variables
here=$(dirname "$0")
prefix=${1:?give the folder to install in}
built=${2:-$here/../../target/release}
lib=$prefix/lib
suffix=so
[ "$(uname)" != Darwin ] || suffix=dylib
mkdir -p "$prefix/include" "$lib/pkgconfig"

is_for_windows() { # CRATE
    [ -e "$built/$1.dll" ]
}

# The DLL keeps Cargo's name, as its import library refers to that. MSVC and MinGW name libraries differently.
install_for_windows() { # CRATE STATIC_NAME IMPORT_NAME...
    crate=$1 static=$2
    shift 2
    mkdir -p "$prefix/bin"
    cp "$built/$crate.dll" "$prefix/bin/"
    if [ -e "$built/$crate.dll.lib" ]; then
        cp "$built/$crate.lib" "$lib/$static.lib"
        for name; do cp "$built/$crate.dll.lib" "$lib/$name.lib"; done
    else
        cp "$built/lib$crate.a" "$lib/lib$static.a"
        for name; do cp "$built/lib$crate.dll.a" "$lib/lib$name.dll.a"; done
    fi
}

# Link lines still name these libraries, though the main library has all their code.
install_empty_archives() { # NAME...
    for name; do echo '!<arch>' >"$lib/lib$name.a"; done
}
