//! Gives the shared library the name that programs built for glslang's ask for.

fn main() {
    let flag = match std::env::var("CARGO_CFG_TARGET_OS").as_deref() {
        Ok("linux" | "freebsd") => "-soname,libglslang.so.16",
        Ok("macos") => "-install_name,@rpath/libglslang.16.dylib",
        _ => return,
    };
    println!("cargo::rustc-link-arg-cdylib=-Wl,{flag}");
}
