//! The form in which a command line asks for its messages.

use glissa::Style;

use crate::Failure;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Notation {
    #[default]
    Text,
    /// One JSON object on a line for each message.
    Json,
    /// One SARIF log for the whole command.
    Sarif,
}

#[derive(Clone, Copy, Default)]
pub struct MessageFormat {
    pub notation: Notation,
    /// For [`Notation::Text`].
    pub style: Style,
}

impl MessageFormat {
    /// Takes the value of `--diagnostics=`.
    pub(crate) fn set(&mut self, name: &str) -> Result<(), Failure> {
        self.notation = match name {
            "full" | "short" => Notation::Text,
            "json" => Notation::Json,
            "sarif" => Notation::Sarif,
            _ => return Err(format!("`--diagnostics` takes `full`, `short`, `json` or `sarif`, not `{name}`").into()),
        };
        self.style.short = name == "short";
        Ok(())
    }

    /// Whether other text, such as the names of files, may be printed among the messages.
    pub fn is_for_people(&self) -> bool {
        self.notation == Notation::Text && !self.style.short
    }
}
