//! The `glissa-opt` command.

fn main() -> std::process::ExitCode {
    glissa_cli::optimizer_main()
}
