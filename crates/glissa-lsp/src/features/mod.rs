//! The answers to the editor's requests.

pub mod calls;
pub mod colours;
pub mod commands;
pub mod completion;
pub mod diagnostics;
pub mod formatting;
pub mod hints;
pub mod hover;
pub mod marks;
pub mod navigation;
pub mod ranges;
pub mod rename;
pub mod signature;
pub mod symbols;

use lsp_server::ErrorCode;

use crate::transport::Cancelled;

/// Why a request has no answer.
pub struct Failure(pub ErrorCode, pub String);

impl From<String> for Failure {
    fn from(reason: String) -> Failure {
        Failure(ErrorCode::RequestFailed, reason)
    }
}

impl From<&str> for Failure {
    fn from(reason: &str) -> Failure {
        reason.to_owned().into()
    }
}

impl From<Cancelled> for Failure {
    fn from(_: Cancelled) -> Failure {
        Failure(ErrorCode::RequestCanceled, "the request was cancelled".into())
    }
}
