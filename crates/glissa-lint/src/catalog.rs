//! The list of checks, their groups and pages, and the choice of those that run.
#![warn(missing_docs)]

use std::fmt;

use glissa_source::Code;

/// Checks that look for one kind of bug. All groups but [`CheckGroup::Pedantic`] are on under `-Wall`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum CheckGroup {
    /// Values that nothing has written.
    Undefined,
    /// What all invocations must do together, and only some do.
    Divergence,
    /// Arithmetic on constants whose result is undefined.
    Arithmetic,
    /// Code that is valid, and most likely not what was meant.
    Slips,
    /// Code that can be deleted.
    Unused,
    /// Habits that some projects forbid.
    Pedantic,
}

impl CheckGroup {
    /// The name that stands for all its checks after `-W`.
    pub fn name(self) -> &'static str {
        match self {
            CheckGroup::Undefined => "undefined",
            CheckGroup::Divergence => "divergence",
            CheckGroup::Arithmetic => "arithmetic",
            CheckGroup::Slips => "slips",
            CheckGroup::Unused => "unused",
            CheckGroup::Pedantic => "pedantic",
        }
    }
}

/// One bug check.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Check {
    code: Code,
    group: CheckGroup,
    page: &'static str,
}

macro_rules! checks {
    ($($code:ident $group:ident $page:literal,)*) => {
        &[$(Check {
            code: Code::$code,
            group: CheckGroup::$group,
            page: include_str!(concat!("../pages/", $page, ".md")),
        }),*]
    };
}

impl Check {
    /// Every check, group by group.
    pub const ALL: &[Check] = checks![
        Uninitialized Undefined "uninitialized",
        MaybeUninitialized Undefined "maybe-uninitialized",
        MissingReturn Undefined "missing-return",
        UnwrittenParameter Undefined "unwritten-parameter",
        UnwrittenOutput Undefined "unwritten-output",
        DivergentBarrier Divergence "divergent-barrier",
        DivergentDerivative Divergence "divergent-derivative",
        MissingNonuniform Divergence "missing-nonuniform",
        DivisionByZero Arithmetic "division-by-zero",
        ShiftOverflow Arithmetic "shift-overflow",
        MathDomain Arithmetic "math-domain",
        ReversedBounds Arithmetic "reversed-bounds",
        IntegerDivision Slips "integer-division",
        MissingConstructor Slips "missing-constructor",
        UnusedResult Slips "unused-result",
        UnusedComparison Slips "unused-comparison",
        EmptyBody Slips "empty-body",
        UnsignedComparison Slips "unsigned-comparison",
        BindingConflict Slips "binding-conflict",
        UnusedVariable Unused "unused-variable",
        UnusedParameter Unused "unused-parameter",
        UnusedFunction Unused "unused-function",
        UnreachableCode Unused "unreachable-code",
        Shadow Pedantic "shadow",
        ImplicitFallthrough Pedantic "implicit-fallthrough",
        Padding Pedantic "padding",
    ];

    /// The check with this name.
    pub fn named(name: &str) -> Result<Check, UnknownCheck> {
        Check::ALL.iter().copied().find(|check| check.name() == name).ok_or_else(|| UnknownCheck(name.into()))
    }

    /// The name after `-W`, which is also the code of its messages.
    pub fn name(self) -> &'static str {
        self.code.name()
    }

    /// The group that it belongs to.
    pub fn group(self) -> CheckGroup {
        self.group
    }

    /// Whether `-Wall` turns it on.
    pub fn is_default(self) -> bool {
        self.group != CheckGroup::Pedantic
    }

    /// What it finds, in one sentence.
    pub fn summary(self) -> &'static str {
        self.page.lines().next().unwrap_or_default()
    }

    /// Its page, in Markdown: what it finds, why that is a bug, and an example with its cure.
    pub fn explanation(self) -> String {
        let default = if self.is_default() { "on with `-Wall`" } else { "off unless it is named" };
        format!("# {}\n\nIn the group `{}`; {default}.\n\n{}", self.name(), self.group.name(), self.page)
    }

    /// Whether a name stands for this check: its own, its group's, `all` or `everything`.
    pub(crate) fn answers_to(self, name: &str) -> bool {
        name == self.name() || name == self.group.name() || name == "everything" || name == "all" && self.is_default()
    }

    /// The check whose messages have this code.
    pub fn of(code: Code) -> Option<Check> {
        Check::ALL.iter().copied().find(|check| check.code == code)
    }
}

/// A name that no check or group has.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct UnknownCheck(String);

impl fmt::Display for UnknownCheck {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let names = || Check::ALL.iter().map(|check| check.name());
        write!(f, "there is no check `{}`; ", self.0)?;
        match glissa_source::nearest(&self.0, names()) {
            Some(name) => write!(f, "did you mean `{name}`?"),
            None => write!(f, "the checks are {}", names().collect::<Vec<_>>().join(", ")),
        }
    }
}

impl std::error::Error for UnknownCheck {}

/// One bit for each of [`Check::ALL`].
type Set = u64;

fn set_of(is_in: impl Fn(Check) -> bool) -> Set {
    (0..).zip(Check::ALL).filter(|(_, check)| is_in(**check)).fold(0, |set, (index, _)| set | 1 << index)
}

/// The checks that a name stands for.
fn set_named(name: &str) -> Result<Set, UnknownCheck> {
    match set_of(|check| check.answers_to(name)) {
        0 => Err(UnknownCheck(name.into())),
        named => Ok(named),
    }
}

/// The bit of a check, or 0 for another kind of message. The codes of the checks are neighbours, in the same order.
fn bit(code: Code) -> Set {
    let index = (code as usize).wrapping_sub(Check::ALL[0].code as usize);
    if index < Check::ALL.len() { 1 << index } else { 0 }
}

/// Which bug checks run, and which of them fail the compile. None runs by default.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Checks {
    on: Set,
    /// Those that were turned off by name.
    off: Set,
    errors: Set,
    /// Those that stay warnings where all others are errors.
    warnings: Set,
}

impl Checks {
    /// Those of `-Wall`.
    pub fn all() -> Checks {
        Checks { on: set_of(Check::is_default), ..Checks::default() }
    }

    /// Applies what follows `-W` on a command line: `NAME`, `no-NAME`, `error=NAME` or `no-error=NAME`. The name is that
    /// of a check or a group, or is `all` or `everything`. A later switch overrides an earlier one.
    pub fn with(mut self, switch: &str) -> Result<Checks, UnknownCheck> {
        if let Some(name) = switch.strip_prefix("no-error=") {
            let named = set_named(name)?;
            self.errors &= !named;
            self.warnings |= named;
        } else if let Some(name) = switch.strip_prefix("error=") {
            let named = set_named(name)?;
            self.on |= named;
            self.errors |= named;
            self.warnings &= !named;
        } else if let Some(name) = switch.strip_prefix("no-") {
            let named = set_named(name)?;
            self.on &= !named;
            self.off |= named;
        } else {
            self.on |= set_named(switch)?;
        }
        Ok(self)
    }

    /// Adds the checks of `-Wall` that no switch has turned on or off, as warnings that never become errors. With
    /// this, an editor shows the checks that a build does not ask for.
    pub fn with_defaults(self) -> Checks {
        let added = set_of(Check::is_default) & !self.on & !self.off;
        Checks { on: self.on | added, warnings: self.warnings | added, ..self }
    }

    /// Whether no check is on.
    pub fn is_empty(self) -> bool {
        self.on == 0
    }

    /// Whether the messages with this code are errors, if a switch has said so either way.
    pub fn is_error(self, code: &str) -> Option<bool> {
        if self.errors | self.warnings == 0 {
            return None;
        }
        let bit = set_of(|check| check.name() == code);
        let is_decided = (self.errors | self.warnings) & bit != 0;
        is_decided.then_some(self.errors & bit != 0)
    }

    pub(crate) fn has_code(self, code: Code) -> bool {
        self.on & bit(code) != 0
    }

    pub(crate) fn has_any_of(self, group: CheckGroup) -> bool {
        self.on & set_of(|check| check.group == group) != 0
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn after(switches: &[&str]) -> Checks {
        switches.iter().fold(Checks::default(), |checks, switch| checks.with(switch).unwrap())
    }

    #[test]
    fn each_check_has_its_own_bit() {
        for (index, check) in Check::ALL.iter().enumerate() {
            assert_eq!(bit(check.code), 1 << index);
        }
        assert_eq!(bit(Code::Syntax) | bit(Code::Recursion), 0);
    }

    #[test]
    fn the_last_switch_wins() {
        assert!(!after(&["all", "no-unused"]).has_code(Code::UnusedVariable));
        assert!(after(&["no-unused", "all"]).has_code(Code::UnusedVariable));
        assert!(!after(&["no-unused"]).with_defaults().has_code(Code::UnusedVariable));
        assert!(!after(&["all"]).has_code(Code::Shadow));
        assert!(after(&["error=shadow", "no-error=shadow"]).has_code(Code::Shadow));
        assert!(!after(&["no-error=shadow"]).has_code(Code::Shadow));
        assert_eq!(after(&["error=all", "no-error=unused"]).is_error("unused-variable"), Some(false));
        assert_eq!(after(&["error=all", "no-error=unused"]).is_error("empty-body"), Some(true));
        assert_eq!(after(&["error=all"]).is_error("deprecated"), None);
    }

    #[test]
    fn a_misspelt_name_gets_a_suggestion() {
        let error = Checks::default().with("no-uninitialised").unwrap_err();
        assert_eq!(error.to_string(), "there is no check `uninitialised`; did you mean `uninitialized`?");
    }
}
