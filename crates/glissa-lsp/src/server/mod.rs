//! Hands each message to what answers it.

mod documents;
mod publishing;
mod start;

use std::collections::HashMap;
use std::panic::{AssertUnwindSafe, catch_unwind};

use lsp_server::{ErrorCode, Message, Notification, Request, RequestId, Response};
use lsp_types::MessageType;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::features::rename::{self, Outcome, Question};
use crate::features::{
    Failure, calls, colours, commands, completion, diagnostics, formatting, hints, hover, marks, navigation, ranges,
    signature, symbols,
};
use crate::transport::{Cancellation, cancelled_by};
use crate::workspace::Workspace;

type Answer = Result<Value, Failure>;

#[derive(Default, PartialEq, Eq)]
enum State {
    #[default]
    New,
    Running,
    ShutDown,
}

#[derive(Default)]
pub struct Server {
    workspace: Workspace,
    state: State,
    pending: publishing::Pending,
    outgoing: Vec<Message>,
    /// Whether the user has been told that flags are being guessed. Later guesses are only logged.
    has_told_guess: bool,
    /// The id of the last request to the editor.
    last_id: i32,
    /// The renames that wait for the user, each with its own id, by the id of the question.
    questions: HashMap<RequestId, (RequestId, Question)>,
}

fn parse<P: DeserializeOwned>(params: Value) -> Result<P, Failure> {
    serde_json::from_value(params).map_err(|error| Failure(ErrorCode::InvalidParams, error.to_string()))
}

impl Server {
    pub fn new(cancellation: Cancellation) -> Server {
        let mut server = Server::default();
        server.workspace.cancellation = cancellation;
        server
    }

    pub fn is_shut_down(&self) -> bool {
        self.state == State::ShutDown
    }

    pub fn handle(&mut self, message: Message) {
        if let Some(id) = cancelled_by(&message) {
            return self.withdraw_questions(|rename| *rename == id, || crate::transport::Cancelled.into());
        }
        match message {
            Message::Request(Request { id, method, params }) => {
                self.workspace.cancellation.current = Some(id.clone());
                // A panic in one request becomes an error response, and the server goes on.
                let failed = |_| Err(Failure(ErrorCode::InternalError, format!("glissa failed in `{method}`")));
                let answer = catch_unwind(AssertUnwindSafe(|| self.admit(&id, &method, params))).unwrap_or_else(failed);
                if let Some(answer) = answer.transpose() {
                    self.respond(id, answer);
                }
            }
            Message::Notification(Notification { method, params }) if self.state == State::Running => {
                if let Ok(Err(Failure(_, reason))) =
                    catch_unwind(AssertUnwindSafe(|| self.handle_notification(&method, params)))
                {
                    self.tell("window/logMessage", MessageType::ERROR, &format!("{method}: {reason}"));
                }
            }
            Message::Notification(_) => {}
            Message::Response(Response { id, result, .. }) => {
                if let Some((rename, question)) = self.questions.remove(&id) {
                    let answer = question.settle(&self.workspace, &result.unwrap_or_default());
                    self.respond(rename, answer);
                }
            }
        }
    }

    pub fn take_outgoing(&mut self) -> Vec<Message> {
        for warning in std::mem::take(&mut self.workspace.warnings) {
            self.tell("window/showMessage", MessageType::WARNING, &warning);
        }
        std::mem::take(&mut self.outgoing)
    }

    fn respond(&mut self, id: RequestId, answer: Answer) {
        let response = match answer {
            Ok(result) => Response::new_ok(id, result),
            Err(Failure(code, reason)) => Response::new_err(id, code as i32, reason),
        };
        self.outgoing.push(response.into());
    }

    fn notify(&mut self, method: &str, params: impl Serialize) {
        self.outgoing.push(Notification::new(method.into(), params).into());
    }

    fn tell(&mut self, method: &str, kind: MessageType, message: &str) {
        self.notify(method, json!({ "type": kind, "message": message }));
    }

    fn request(&mut self, method: &str, params: Value) -> RequestId {
        self.last_id += 1;
        self.outgoing.push(Request::new(self.last_id.into(), method.into(), params).into());
        self.last_id.into()
    }

    /// Fails the waiting renames that `chosen` picks by their ids.
    fn withdraw_questions(&mut self, chosen: impl Fn(&RequestId) -> bool, failure: fn() -> Failure) {
        let withdrawn: Vec<_> = self.questions.extract_if(|_, (rename, _)| chosen(rename)).collect();
        for (_, (rename, _)) in withdrawn {
            self.respond(rename, Err(failure()));
        }
    }

    /// Gives nothing if the answer has to wait for the user.
    fn admit(&mut self, id: &RequestId, method: &str, params: Value) -> Result<Option<Value>, Failure> {
        let refusal = |code, reason: &str| Err(Failure(code, reason.into()));
        match (&self.state, method) {
            (State::New, "initialize") => self.initialize(params).map(Some),
            (State::New, _) => refusal(ErrorCode::ServerNotInitialized, "`initialize` must come first"),
            (State::ShutDown, _) => refusal(ErrorCode::InvalidRequest, "only `exit` may follow `shutdown`"),
            (State::Running, "initialize") => refusal(ErrorCode::InvalidRequest, "`initialize` may come only once"),
            (State::Running, "shutdown") => {
                self.state = State::ShutDown;
                self.pending = publishing::Pending::default();
                self.withdraw_questions(|_| true, || crate::transport::Cancelled.into());
                Ok(Some(Value::Null))
            }
            (State::Running, "textDocument/rename") => match rename::rename(&mut self.workspace, parse(params)?)? {
                Outcome::Edit(edit) => Ok(Some(edit)),
                Outcome::Ask(question) => {
                    let asked = self.request("window/showMessageRequest", question.params.clone());
                    self.questions.insert(asked, (id.clone(), question));
                    Ok(None)
                }
            },
            (State::Running, _) => {
                self.workspace.cancellation.check()?;
                self.answer(method, params).map(Some)
            }
        }
    }

    fn ask<P: DeserializeOwned, R: Serialize>(&mut self, params: Value, feature: fn(&mut Workspace, P) -> R) -> Answer {
        Ok(json!(feature(&mut self.workspace, parse(params)?)))
    }

    fn attempt<P: DeserializeOwned, R: Serialize>(
        &mut self,
        params: Value,
        feature: fn(&mut Workspace, P) -> Result<R, Failure>,
    ) -> Answer {
        Ok(json!(feature(&mut self.workspace, parse(params)?)?))
    }

    fn answer(&mut self, method: &str, params: Value) -> Answer {
        match method {
            "callHierarchy/incomingCalls" => self.attempt(params, calls::incoming),
            "callHierarchy/outgoingCalls" => self.ask(params, calls::outgoing),
            "completionItem/resolve" => self.ask(params, completion::resolve),
            "textDocument/codeAction" => self.ask(params, diagnostics::fixes),
            "textDocument/codeLens" => self.ask(params, commands::lenses),
            "textDocument/colorPresentation" => self.ask(params, colours::presentations),
            "textDocument/completion" => self.ask(params, completion::complete),
            "textDocument/definition" => self.ask(params, navigation::definition),
            "textDocument/documentColor" => self.ask(params, colours::colours),
            "textDocument/documentHighlight" => self.ask(params, navigation::highlights),
            "textDocument/documentLink" => self.ask(params, navigation::links),
            "textDocument/documentSymbol" => self.ask(params, symbols::of_document),
            "textDocument/foldingRange" => self.ask(params, ranges::folds),
            "textDocument/formatting" => self.ask(params, formatting::of_document),
            "textDocument/hover" => self.ask(params, hover::hover),
            "textDocument/inlayHint" => self.ask(params, hints::hints),
            "textDocument/prepareCallHierarchy" => self.ask(params, calls::prepare),
            "textDocument/prepareRename" => self.attempt(params, rename::prepare),
            "textDocument/rangeFormatting" => self.ask(params, formatting::of_range),
            "textDocument/references" => self.attempt(params, navigation::references),
            "textDocument/selectionRange" => self.ask(params, ranges::selections),
            "textDocument/semanticTokens/full" => self.ask(params, marks::tokens),
            "textDocument/signatureHelp" => self.ask(params, signature::help),
            "workspace/symbol" => self.attempt(params, symbols::of_workspace),
            "workspace/executeCommand" => {
                let (result, has_changed_builds) = commands::execute(&mut self.workspace, parse(params)?)?;
                if has_changed_builds {
                    self.reload();
                }
                Ok(result)
            }
            _ => Err(Failure(ErrorCode::MethodNotFound, format!("glissa-lsp has no `{method}`"))),
        }
    }

    fn handle_notification(&mut self, method: &str, params: Value) -> Result<(), Failure> {
        match method {
            "initialized" => self.ask_to_watch_files(),
            "textDocument/didOpen" => self.open(parse(params)?),
            "textDocument/didChange" => self.change(parse(params)?),
            "textDocument/didClose" => self.close(parse(params)?),
            "textDocument/didSave" | "workspace/didChangeWatchedFiles" => self.reload(),
            "workspace/didChangeWorkspaceFolders" => self.change_folders(parse(params)?),
            _ => {}
        }
        Ok(())
    }
}
