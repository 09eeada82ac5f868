//! The form in which a command line asks for its messages.

use glissa::Style;

use crate::Failure;

#[derive(Clone, Copy, Default)]
pub struct MessageFormat {
    pub style: Style,
    /// One JSON object on a line for each message.
    pub json: bool,
    /// One SARIF log for the whole command.
    pub sarif: bool,
}

impl MessageFormat {
    /// Takes the value of `--diagnostics=`.
    pub(crate) fn set(&mut self, name: &str) -> Result<(), Failure> {
        if !matches!(name, "full" | "short" | "json" | "sarif") {
            return Err(format!("`--diagnostics` takes `full`, `short`, `json` or `sarif`, not `{name}`").into());
        }
        self.style.short = name == "short";
        self.json = name == "json";
        self.sarif = name == "sarif";
        Ok(())
    }

    /// Whether anything beside messages may be printed among them.
    pub fn is_for_people(&self) -> bool {
        !self.json && !self.sarif && !self.style.short
    }
}
