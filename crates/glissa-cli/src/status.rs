//! The exit statuses.

use std::process::ExitCode;

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Status(u8);

impl Status {
    pub const SUCCESS: Status = Status(0);
    /// For a wrong command line or a file. The programs but `glissa` have no other status for an error.
    pub const FAILURE: Status = Status(1);
    pub const COMPILE_ERROR: Status = Status(2);
    pub const LINK_ERROR: Status = Status(3);
    /// From `--format --check`, for a file that would change.
    pub const NOT_FORMATTED: Status = Status(2);
}

impl From<Status> for ExitCode {
    fn from(status: Status) -> ExitCode {
        ExitCode::from(status.0)
    }
}
