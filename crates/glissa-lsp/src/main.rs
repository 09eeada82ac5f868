//! The language server, on standard input and output.

use std::io::{self, BufReader};
use std::process::ExitCode;

const USAGE: &str = "Usage: glissa-lsp [--stdio] [--clientProcessId=ID]\n\nA language server for GLSL and ESSL. An editor starts it, and speaks to it on standard input and output.";

fn main() -> ExitCode {
    let mut editor = None;
    let mut words = std::env::args_os().skip(1);
    while let Some(word) = words.next() {
        let answer = match word.to_str() {
            Some("--stdio") => continue,
            Some(flag) if flag.split('=').next() == Some("--clientProcessId") => {
                let id = flag.split_once('=').map(|(_, id)| id.into()).or_else(|| words.next());
                editor = id.and_then(|id| id.to_str()?.parse().ok());
                if editor.is_some() {
                    continue;
                }
                eprintln!("error: `--clientProcessId` needs a number");
                return ExitCode::FAILURE;
            }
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
    match glissa_lsp::serve_process(BufReader::new(io::stdin()), io::stdout().lock(), editor) {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) | Err(_) => ExitCode::FAILURE,
    }
}
