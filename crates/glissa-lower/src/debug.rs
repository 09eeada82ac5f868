//! Source text and line numbers: `OpSource`, `OpLine`, and their counterparts in NonSemantic.Shader.DebugInfo.

use glissa_ir::{Expr, ExprKind, Function, FunctionId, LoopKind, Modes, Stmt, StmtKind};
use glissa_language::SpirvVersion;
use glissa_source::Span;
use glissa_spirv::{BlockId, DebugInfo, Gives, Id, Op, Section, SourceLanguage, joined};
use rustc_hash::FxHashMap;

use crate::Lowerer;

/// The most bytes of text that one instruction is given.
const LONGEST_TEXT: usize = 4 * (0xffff - 4) - 1;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Position {
    /// The `OpString` of the file's name.
    pub(crate) file: Id,
    pub(crate) line: u32,
}

/// Where in the source the walk is, and what the module has said about that source so far.
#[derive(Default)]
pub struct DebugState {
    /// There is one from the start, if the module states lines at all.
    pub(crate) position: Option<Position>,
    /// Whether the next instruction may need a line or a scope before it.
    pub(crate) is_stale: bool,
    /// The scope and the position that each block last stated.
    stated: FxHashMap<BlockId, (Option<Id>, Position)>,
    strings: FxHashMap<Vec<u8>, Id>,
    main_file: Option<Id>,
    /// The import of NonSemantic.Shader.DebugInfo.
    pub(crate) set: Option<Id>,
    sources: FxHashMap<Id, Id>,
    compilation_unit: Option<Id>,
    pub(crate) scopes: Vec<Id>,
    /// The description of each type and function.
    pub(crate) descriptions: FxHashMap<Id, Id>,
    pub(crate) none: Option<Id>,
    pub(crate) empty_expression: Option<Id>,
}

impl DebugState {
    /// Whether the module states lines.
    pub fn is_tracking(&self) -> bool {
        self.position.is_some()
    }

    /// Whether it also describes types, functions and variables.
    pub fn is_describing(&self) -> bool {
        self.set.is_some()
    }

    pub fn is_stale(&self) -> bool {
        self.is_stale
    }

    /// Has the next instruction state its position again.
    pub fn forget_position(&mut self) {
        self.is_stale = self.is_tracking();
    }
}

impl Lowerer<'_> {
    pub fn string(&mut self, text: impl AsRef<[u8]>) -> Id {
        let text = text.as_ref();
        if let Some(&id) = self.debug.strings.get(text) {
            return id;
        }
        let id = self.module.new_id();
        self.module.add_text(Section::Strings, Op::String, Gives::Id(id), &[], text);
        self.debug.strings.insert(text.into(), id);
        id
    }

    /// Opens the module with its language, and the files that it was made from.
    pub fn debug_sources(&mut self) {
        let (env, level) = (&self.unit.env, self.options.debug);
        let language = [if env.is_es() { SourceLanguage::ESSL } else { SourceLanguage::GLSL }, env.version.into()];

        if level.non_semantic {
            self.module.extension("SPV_KHR_non_semantic_info");
            self.debug.set = Some(self.import("NonSemantic.Shader.DebugInfo.102"));
        }
        if level.lines || level.non_semantic {
            self.source_files(language);
        } else {
            self.module.add(Section::Sources, Op::Source, Gives::Nothing, &language);
        }
        for extension in self.unit.extensions.iter() {
            self.module.add_text(Section::Sources, Op::SourceExtension, Gives::Nothing, &[], extension.name());
        }
    }

    fn source_files(&mut self, language: [u32; 2]) {
        let mut preface = String::new();
        let requests = self.unit.layout.requests.iter().filter_map(|&mode| match mode {
            Modes::USE_VULKAN_MEMORY_MODEL => Some("use-vulkan-memory-model"),
            Modes::USE_VARIABLE_POINTERS => Some("use-variable-pointers"),
            _ => None,
        });
        for process in self.options.processes.iter().map(String::as_str).chain(requests) {
            if self.version == SpirvVersion::V1_0 {
                preface += &format!("// OpModuleProcessed {process}\n");
            } else {
                self.module.add_text(Section::Processes, Op::ModuleProcessed, Gives::Nothing, &[], process);
            }
        }
        if !preface.is_empty() {
            preface += "#line 1\n";
        }
        for (index, &file) in self.options.files.iter().enumerate() {
            let file = self.sources.file(file);
            let name = self.string(&file.name);
            if index == 0 {
                self.debug.main_file = Some(name);
                self.debug.position = Some(Position { file: name, line: 0 });
            }
            if !self.options.debug.non_semantic {
                let text = [std::mem::take(&mut preface).as_bytes(), &file.text].concat();
                let mut pieces = pieces(&text);
                self.module.add_text(
                    Section::Sources,
                    Op::Source,
                    Gives::Nothing,
                    &joined(&language, &[name]),
                    pieces.next().unwrap_or_default(),
                );
                pieces.for_each(|piece| {
                    self.module.add_text(Section::Sources, Op::SourceContinued, Gives::Nothing, &[], piece)
                });
            }
        }
    }

    /// Says that the instructions to come stand for this part of the source.
    #[inline]
    pub fn at(&mut self, span: Span) {
        if self.debug.is_tracking() {
            self.move_to(span);
        }
    }

    fn move_to(&mut self, span: Span) {
        let Some(location) = self.sources.locate(span).filter(|location| location.line != 0) else { return };
        let name = location.name.map_or(self.sources.file(location.file).name.as_str(), |name| self.names.text(name));
        self.debug.position = Some(Position { file: self.string(name), line: location.line as u32 });
        self.debug.is_stale = true;
    }

    #[track_caller]
    pub(crate) fn position(&self) -> Position {
        self.sure_or(self.debug.position, Position { file: Id::default(), line: 0 })
    }

    pub fn column(&self, span: Span) -> u32 {
        self.sources.locate(span).map_or(0, |location| location.column)
    }

    /// The `)` that ends a function's parameters, which is where the function is said to be.
    fn header_end(&self, function: &Function) -> Span {
        let last = function
            .parameters
            .last()
            .map_or(function.span, |&last| self.ir[last].span.end())
            .position()
            .max(function.span.position());
        (last..function.end.position()).map(Span::at).find(|&span| self.is_token(span, b")")).unwrap_or(function.span)
    }

    fn is_token(&self, span: Span, text: &[u8]) -> bool {
        self.sources.region(span).is_some_and(|region| {
            self.sources.file(region.file).text.get(region.start as usize..region.end as usize) == Some(text)
        })
    }

    /// The token at which an expression is said to be: its operator, or the `)` of a call. What has one operand and no
    /// operator is where that operand is.
    pub fn expression_place<'e>(&'e self, mut expr: &'e Expr) -> Span {
        loop {
            expr = match expr.kind {
                ExprKind::Convert(operand) | ExprKind::CopyObject(operand) => &self.ir[operand],
                // Braces are where the name that they initialize is, which stands before them.
                ExprKind::Construct(_) if expr.at < expr.span.start() => return expr.at,
                ExprKind::Construct(_) if self.ir.types.scalar_of(expr.ty).is_none() => return expr.span.end(),
                ExprKind::Builtin(_, arguments) | ExprKind::Construct(arguments)
                    if let [operand] = self.ir.arguments[arguments] =>
                {
                    &self.ir[operand]
                }

                ExprKind::Call(..) | ExprKind::Builtin(..) | ExprKind::Construct(_) => return expr.span.end(),
                _ => return expr.at,
            };
        }
    }

    /// Whether the position moves to an expression only after its operands, as for `mix(a, b, c)`.
    pub fn is_placed_late(&self, expr: &Expr) -> bool {
        let ExprKind::Builtin(builtin, arguments) = expr.kind else { return false };
        arguments.len() > 1 && !glissa_builtins::is_texturing(builtin)
    }

    /// The declaration or constructor that spells the type of an expression.
    pub fn type_place<'e>(&'e self, mut expr: &'e Expr) -> Option<Span> {
        let ir = self.ir;
        loop {
            let next = match expr.kind {
                ExprKind::Variable(id) => return Some(ir[id].span),
                ExprKind::Member(base, index) => {
                    return Some(ir.types.struct_of(ir[base].ty)?.members[index as usize].span);
                }
                ExprKind::Call(function, _) => return Some(ir[function].span),
                ExprKind::Index(base, _) | ExprKind::Unary(_, base) | ExprKind::Assign(_, base, _) => base,
                ExprKind::Binary(_, left, right) => {
                    if ir[left].ty == expr.ty {
                        left
                    } else {
                        right
                    }
                }
                ExprKind::Builtin(_, list) => {
                    *ir.arguments[list].iter().rfind(|&&argument| ir[argument].ty == expr.ty)?
                }
                _ => return Some(expr.span),
            };
            expr = &ir[next];
        }
    }

    /// The token at which a statement is said to be. Braces take that of their first statement.
    pub fn statement_place(&self, statement: &Stmt) -> Span {
        match &statement.kind {
            &StmtKind::Expr(expr) => self.expression_place(&self.ir[expr]),
            StmtKind::Declare(..) => statement.span.end(),
            StmtKind::Block(body) => match &body[..] {
                [first, ..] if body.last().is_some_and(|last| last.span.start() != statement.span.start()) => {
                    self.statement_place(first)
                }
                _ => statement.span,
            },
            StmtKind::Loop(repeated) if let (LoopKind::DoWhile, Some(test)) = (repeated.kind, repeated.test) => {
                let before = (statement.span.position()..self.ir[test].span.position()).rev().map(Span::at);
                before.take(16).find(|&span| self.is_token(span, b"while")).unwrap_or(self.ir[test].span)
            }
            _ => statement.span,
        }
    }

    pub fn at_header(&mut self, function: &Function) {
        if self.debug.is_tracking() {
            self.move_to(self.header_end(function));
        }
    }

    /// Where a function is declared. The entry point is in the first file, whatever `#line` says.
    pub fn at_declaration(&mut self, id: FunctionId) {
        let function = &self.ir[id];
        match self.debug.position.filter(|_| Some(id) == self.entry_function()) {
            Some(first) => {
                self.debug.position =
                    Some(Position { line: self.sources.line(self.header_end(function)) as u32, ..first });
            }
            None => self.at_header(function),
        }
    }

    /// States the current position in an `OpLine` before the current `OpFunction`.
    pub fn debug_function_line(&mut self, function: &Function) {
        if self.debug.is_tracking() && !self.options.debug.non_semantic {
            let (Position { file, line }, column) = (self.position(), self.column(self.header_end(function)));
            self.set_function_line([file, line, column]);
        }
    }

    /// States the scope and the line, if the block has not yet.
    #[inline]
    pub fn state_position(&mut self) {
        if self.debug.is_stale {
            self.restate_position();
        }
    }

    fn restate_position(&mut self) {
        self.debug.is_stale = false;
        let (scope, position) = (self.debug.scopes.last().copied().or(self.debug.compilation_unit), self.position());
        let old = self.debug.stated.insert(self.block(), (scope, position));
        if let Some(scope) = scope.filter(|_| scope != old.and_then(|old| old.0)) {
            let id = self.module.new_id();
            self.debug_statement(id, DebugInfo::DebugScope, &[scope]);
        }
        if old.is_some_and(|old| old.1 == position) {
            return;
        }
        if !self.debug.is_describing() {
            return self.effect(Op::Line, &[position.file, position.line, 0]);
        }
        let id = self.module.new_id();
        let (source, line, column) = (self.debug_source(position.file), self.uint(position.line), self.uint(0));
        self.debug_statement(id, DebugInfo::DebugLine, &[source, line, line, column, column]);
    }

    /// A debug instruction within a function.
    pub fn debug_statement(&mut self, id: Id, instruction: u32, operands: &[Id]) {
        let void = self.void_type();
        self.append(
            Op::ExtInst,
            Gives::Value { ty: void, id },
            &joined(&[self.sure(self.debug.set), instruction], operands),
        );
    }

    /// A debug instruction among the globals. It takes its id before its operands take theirs.
    pub fn debug_definition(
        &mut self,
        instruction: u32,
        operands: impl FnOnce(&mut Self) -> glissa_spirv::Words,
    ) -> Id {
        let id = self.module.new_id();
        let (void, operands) = (self.void_type(), operands(self));
        self.module.add(
            Section::Globals,
            Op::ExtInst,
            Gives::Value { ty: void, id },
            &joined(&[self.sure(self.debug.set), instruction], &operands),
        );
        id
    }

    pub fn debug_source(&mut self, name: Id) -> Id {
        if let Some(&known) = self.debug.sources.get(&name) {
            return known;
        }
        let sources = self.sources;
        let mut files = self
            .options
            .files
            .iter()
            .map(|&file| sources.file(file))
            .filter(|_| self.options.debug.non_semantic_source);
        let file = files.find(|file| self.debug.strings.get(file.name.as_bytes()) == Some(&name));
        let mut pieces = pieces(file.map_or(&[], |file| &file.text));
        let id = self.debug_definition(DebugInfo::DebugSource, |this| {
            [name].into_iter().chain(pieces.next().map(|text| this.string(text))).collect()
        });
        for piece in pieces {
            let piece = self.string(piece);
            self.debug_definition(DebugInfo::DebugSourceContinued, |_| [piece].into_iter().collect());
        }
        self.debug.sources.insert(name, id);
        id
    }

    /// With their text, the included files are described whether or not any code comes from them.
    fn debug_included_sources(&mut self) {
        for &file in self.options.files.iter().filter(|_| self.options.debug.non_semantic_source) {
            let name = self.string(&self.sources.file(file).name);
            self.debug_source(name);
        }
    }

    pub fn compilation_unit(&mut self) -> Id {
        const VERSION: u32 = 1;
        const DWARF_VERSION: u32 = 4;
        if let Some(known) = self.debug.compilation_unit {
            return known;
        }
        let language = if self.unit.env.is_es() { SourceLanguage::ESSL } else { SourceLanguage::GLSL };
        let main_file = self.sure(self.debug.main_file);
        let id = self.debug_definition(DebugInfo::DebugCompilationUnit, |this| {
            joined(&this.uints(&[VERSION, DWARF_VERSION]), &[this.debug_source(main_file), this.uint(language)])
        });
        self.debug.compilation_unit = Some(id);
        self.debug_included_sources();
        id
    }
}

/// A file's text in parts that each fit an instruction. A string ends at a zero byte, so the text must too.
fn pieces(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    text.split(|&byte| byte == 0).next().unwrap_or_default().chunks(LONGEST_TEXT)
}
