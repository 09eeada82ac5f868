//! Manual pages, and completions for bash, zsh and fish.

use super::help::{Help, Part};

/// Each file's path below the prefix, and its text.
pub fn files(help: &Help) -> [(String, String); 4] {
    let name = help.program;
    [
        (format!("share/man/man1/{name}.1"), manual_page(help)),
        (format!("share/bash-completion/completions/{name}"), bash(help)),
        (format!("share/zsh/site-functions/_{name}"), zsh(help)),
        (format!("share/fish/vendor_completions.d/{name}.fish"), fish(help)),
    ]
}

fn manual_page(help: &Help) -> String {
    // `\&` keeps a line that starts with a dot from being a request.
    let roff = |text: &str| format!("\\&{}\n", text.replace('\\', "\\e").replace('-', "\\-"));
    let name = help.program;
    let version = env!("CARGO_PKG_VERSION");
    let mut page = format!(".TH {} 1 \"\" \"glissa {version}\"\n.SH NAME\n", name.to_uppercase());
    page += &format!("{name} \\- part of the glissa shader compiler\n.SH DESCRIPTION\n");
    for part in &help.parts {
        page += &match part {
            Part::Heading(text) => format!(".SS\n{}", roff(text)),
            Part::Paragraph(lines) => format!(".PP\n{}", roff(&lines.join(" "))),
            Part::Entry { term, meaning } => format!(".TP\n.B {}{}", roff(term), roff(meaning)),
        };
    }
    page
}

/// One word, in any of the three shells.
fn quoted(text: &str) -> String {
    format!("'{}'", text.replace('\'', "'\\''"))
}

fn bash(help: &Help) -> String {
    let flags = help.flags().iter().map(|&(flag, _)| flag).collect::<Vec<_>>().join(" ");
    let name = help.program;
    let function = help.program.replace('-', "_");
    format!(
        "_{function}() {{
    COMPREPLY=()
    if [[ $2 == -* ]]; then COMPREPLY=($(compgen -W {} -- \"$2\")); fi
    if [[ ${{COMPREPLY[0]-}} == *= ]]; then compopt -o nospace; fi
}}
complete -o default -F _{function} {name}\n",
        quoted(&flags)
    )
}

fn zsh(help: &Help) -> String {
    let line = |(flag, meaning)| format!("    {}\n", quoted(&format!("{flag}:{meaning}")));
    let flags: String = help.flags().into_iter().map(line).collect();
    let choice = "if [[ $PREFIX == -* ]]; then _describe flag flags; else _files; fi";
    format!("#compdef {}\nlocal -a flags=(\n{flags})\n{choice}\n", help.program)
}

fn fish(help: &Help) -> String {
    let line = |(flag, meaning): (&str, &str)| {
        let kind = if flag.starts_with("--") { "-l" } else { "-o" };
        format!("complete -c {} {kind} {} -d {}\n", help.program, flag.trim_matches(['-', '=']), quoted(meaning))
    };
    help.flags().into_iter().map(line).collect()
}
