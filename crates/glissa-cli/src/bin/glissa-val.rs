//! The `glissa-val` command.

#[global_allocator]
static HEAP: glissa_cli::Heap = glissa_cli::Heap;

fn main() -> std::process::ExitCode {
    glissa_cli::main(glissa_cli::Program::SpirvVal)
}
