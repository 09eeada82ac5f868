//! The language server, on standard input and output.

use std::io::{self, BufReader};
use std::process::ExitCode;

const USAGE: &str = "Usage: glissa-lsp [--stdio]\n\nA language server for GLSL and ESSL. An editor starts it, and speaks to it on standard input and output.";

fn main() -> ExitCode {
    for word in std::env::args_os().skip(1) {
        let answer = match word.to_str() {
            Some("--stdio") => continue,
            Some("--version") => concat!("glissa-lsp ", env!("CARGO_PKG_VERSION")),
            Some("--help" | "-h") => USAGE,
            _ => {
                eprintln!("error: unknown flag `{}`\n{USAGE}", word.display());
                return ExitCode::FAILURE;
            }
        };
        println!("{answer}");
        return ExitCode::SUCCESS;
    }
    match glissa_lsp::serve(BufReader::new(io::stdin()), io::stdout().lock()) {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) | Err(_) => ExitCode::FAILURE,
    }
}
