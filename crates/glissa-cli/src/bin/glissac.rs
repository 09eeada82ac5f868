//! The `glissac` command.

fn main() -> std::process::ExitCode {
    glissa_cli::main(glissa_cli::Dialect::Glslc)
}
