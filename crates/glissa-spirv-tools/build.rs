//! Gives the shared library a name of its own. A program that was built for SPIRV-Tools cannot run on it.

fn main() {
    let flag = match std::env::var("CARGO_CFG_TARGET_OS").as_deref() {
        Ok("linux" | "freebsd") => "-soname,libglissa_spirv_tools.so",
        Ok("macos") => "-install_name,@rpath/libglissa_spirv_tools.dylib",
        _ => return,
    };
    println!("cargo::rustc-link-arg-cdylib=-Wl,{flag}");
}
