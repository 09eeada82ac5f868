//! Source text and line numbers: `OpSource`, `OpLine`, and their counterparts in NonSemantic.Shader.DebugInfo.

pub mod descriptions;
pub mod positions;
pub mod scopes;

use glissa_ir::Modes;
use glissa_language::SpirvVersion;
use glissa_source::Span;
use glissa_spirv::{BlockId, DebugInfo, Gives, Id, Op, Section, SourceLanguage, joined};
use rustc_hash::FxHashMap;

use crate::code::Code;
use crate::module::Module;

/// The most bytes of text that one instruction is given.
const LONGEST_TEXT: usize = 4 * (0xffff - 4) - 1;

// As in glslang, a module imports the oldest version that will do. It takes 102 for a `DebugEntryPoint`.
const VERSION_100: &str = "NonSemantic.Shader.DebugInfo.100";
const VERSION_101: &str = "NonSemantic.Shader.DebugInfo.101";
const VERSION_102: &str = "NonSemantic.Shader.DebugInfo.102";

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Position {
    /// The `OpString` of the file's name.
    file: Id,
    line: u32,
}

/// Where in the source the walk is, and what the module has said about that source so far.
#[derive(Default)]
pub struct DebugState {
    /// The current position. It is `Some` from the start if the module states lines at all.
    position: Option<Position>,
    /// Whether the next instruction may need a line or a scope before it.
    is_stale: bool,
    /// The scope and the position that each block last stated.
    stated: FxHashMap<BlockId, (Option<Id>, Position)>,
    strings: FxHashMap<Vec<u8>, Id>,
    main_file: Option<Id>,
    /// The import of NonSemantic.Shader.DebugInfo.
    set: Option<Id>,
    sources: FxHashMap<Id, Id>,
    compilation_unit: Option<Id>,
    scopes: Vec<Id>,
    /// The description of each type and function.
    descriptions: FxHashMap<Id, Id>,
    none: Option<Id>,
    empty_expression: Option<Id>,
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

    /// Makes the next instruction state its position again.
    pub fn forget_position(&mut self) {
        self.is_stale = self.is_tracking();
    }
}

/// A file's text in parts that each fit an instruction. A zero byte would end the string, so it becomes a space.
fn pieces(text: &[u8]) -> impl Iterator<Item = Vec<u8>> {
    text.chunks(LONGEST_TEXT).map(|piece| piece.iter().map(|&byte| if byte == 0 { b' ' } else { byte }).collect())
}

impl Module<'_> {
    pub fn string(&mut self, text: impl AsRef<[u8]>) -> Id {
        let text = text.as_ref();
        if let Some(&id) = self.debug.strings.get(text) {
            return id;
        }
        let id = self.new_id();
        self.add_text(Section::Strings, Op::String, Gives::Id(id), &[], text);
        self.debug.strings.insert(text.into(), id);
        id
    }

    /// Says that the instructions to come stand for this part of the source.
    #[inline]
    pub fn at(&mut self, span: Span) {
        if self.debug.is_tracking() {
            self.move_to(span);
        }
    }

    /// In a trace, says that the types, constants and global variables to come stand for this part of the source.
    #[inline]
    pub fn trace_declarations(&mut self, span: Span) {
        if let Some(file) =
            self.debug.main_file.filter(|_| self.input.options.debug.has_spans_for_lines && !span.is_none())
        {
            self.add(Section::Globals, Op::Line, Gives::Nothing, &[file, span.position(), 0]);
        }
    }

    fn move_to(&mut self, span: Span) {
        self.trace_declarations(span);
        if let Some(position) = self.position_of(span) {
            self.debug.position = Some(position);
            self.debug.is_stale = true;
        }
    }

    fn position_of(&mut self, span: Span) -> Option<Position> {
        let location = self.input.sources.locate(span).filter(|location| location.line != 0)?;
        if self.input.options.debug.has_spans_for_lines {
            return Some(Position { file: self.debug.main_file?, line: span.position() });
        }
        let file = self.input.sources.file(location.file);
        let name = match (location.name, self.input.options.files.first()) {
            (Some(name), _) => self.input.names.text(name),
            // A shader that was read without a name may have been given one since.
            (None, Some(first)) if file.name.is_empty() => &first.name,
            (None, _) => &file.name,
        };
        let line = location.line as u32;
        let has_text = self.input.options.debug.non_semantic_source && name == file.name;
        if has_text && line > file.line_of(file.text.len() as u32) {
            self.warn(span, "`#line` puts this past the end of the source text that the module holds");
        }
        Some(Position { file: self.string(name), line })
    }

    #[track_caller]
    fn position(&self) -> Position {
        self.sure_or(self.debug.position, Position { file: Id::default(), line: 0 })
    }
}

/// Opens the module with its language, and the files that it was made from.
pub fn open_module(module: &mut Module) {
    let unit = module.input.unit;
    let env = &unit.env;
    let level = module.input.options.debug;
    let language = [if env.is_es() { SourceLanguage::ESSL } else { SourceLanguage::GLSL }, env.version.into()];

    if level.non_semantic {
        module.extension("SPV_KHR_non_semantic_info");
        let set = if module.input.options.invocation.is_some() { VERSION_102 } else { VERSION_100 };
        module.debug.set = Some(module.import(set));
    }
    if level.lines || level.non_semantic {
        source_files(module, language);
    } else {
        module.add(Section::Sources, Op::Source, Gives::Nothing, &language);
    }
    for extension in unit.extensions.iter() {
        module.add_text(Section::Sources, Op::SourceExtension, Gives::Nothing, &[], extension.name());
    }
}

fn source_files(module: &mut Module, language: [u32; 2]) {
    let mut preface = String::new();
    let requests = module.input.unit.layout.requests.iter().filter_map(|&mode| match mode {
        Modes::USE_VULKAN_MEMORY_MODEL => Some("use-vulkan-memory-model"),
        Modes::USE_VARIABLE_POINTERS => Some("use-variable-pointers"),
        _ => None,
    });
    for process in module.input.options.processes.iter().map(String::as_str).chain(requests) {
        // SPIR-V 1.0 has no `OpModuleProcessed`, so these become comments at the start of the source text.
        if module.input.version == SpirvVersion::V1_0 {
            preface += &format!("// OpModuleProcessed {process}\n");
        } else {
            module.add_text(Section::Processes, Op::ModuleProcessed, Gives::Nothing, &[], process);
        }
    }
    if !preface.is_empty() {
        preface += "#line 1\n";
    }
    for (index, file) in module.input.options.files.iter().enumerate() {
        let name = module.string(&file.name);
        if index == 0 {
            module.debug.main_file = Some(name);
            module.debug.position = Some(Position { file: name, line: 0 });
        }
        if !module.input.options.debug.non_semantic {
            let text = [std::mem::take(&mut preface).as_bytes(), &file.text].concat();
            let mut pieces = pieces(&text);
            let operands = joined(&language, &[name]);
            match pieces.next() {
                Some(first) => module.add_text(Section::Sources, Op::Source, Gives::Nothing, &operands, first),
                None => module.add(Section::Sources, Op::Source, Gives::Nothing, &operands),
            }
            for piece in pieces {
                module.add_text(Section::Sources, Op::SourceContinued, Gives::Nothing, &[], piece);
            }
        }
    }
}

impl Code<'_> {
    /// States the scope and the line, if the block has not yet.
    #[inline]
    pub fn state_position(&mut self) {
        if self.module.debug.is_stale {
            self.restate_position();
        }
    }

    fn restate_position(&mut self) {
        // Clear the flag first, because the instructions below are appended through `state_position` too.
        self.module.debug.is_stale = false;
        let scope = self.module.debug.scopes.last().copied().or(self.module.debug.compilation_unit);
        let position = self.module.position();
        let old = self.module.debug.stated.insert(self.block(), (scope, position));
        if scope != old.and_then(|old| old.0)
            && let Some(scope) = scope
        {
            let id = self.module.new_id();
            statement(self, id, DebugInfo::DebugScope, &[scope]);
        }
        if old.is_some_and(|old| old.1 == position) {
            return;
        }
        if !self.module.debug.is_describing() {
            return self.effect(Op::Line, &[position.file, position.line, 0]);
        }
        // `DebugLine` takes its id before its operands take theirs.
        let id = self.module.new_id();
        let source = source_of(&mut self.module, position.file);
        let [line, column] = [position.line, 0].map(|number| self.module.uint(number));
        statement(self, id, DebugInfo::DebugLine, &[source, line, line, column, column]);
    }
}

/// A debug instruction within a function.
fn statement(code: &mut Code, id: Id, instruction: u32, operands: &[Id]) {
    let void = code.module.void_type();
    code.append(
        Op::ExtInst,
        Gives::Value { ty: void, id },
        &joined(&[code.module.sure(code.module.debug.set), instruction], operands),
    );
}

/// A debug instruction among the globals. It takes its id before its operands take theirs.
fn definition(module: &mut Module, instruction: u32, operands: impl FnOnce(&mut Module) -> glissa_spirv::Words) -> Id {
    if matches!(instruction, DebugInfo::DebugTypeVectorIdEXT | DebugInfo::DebugTypeCooperativeMatrixKHR) {
        require_version_101(module);
    }
    let id = module.new_id();
    let void = module.void_type();
    let operands = operands(module);
    let operands = joined(&[module.sure(module.debug.set), instruction], &operands);
    module.add(Section::Globals, Op::ExtInst, Gives::Value { ty: void, id }, &operands);
    id
}

fn require_version_101(module: &mut Module) {
    module.replace_import(VERSION_100, VERSION_101);
}

fn source_of(module: &mut Module, name: Id) -> Id {
    if let Some(&known) = module.debug.sources.get(&name) {
        return known;
    }
    let options = module.input.options;
    let files = if options.debug.non_semantic_source { options.files } else { &[] };
    let file = files.iter().find(|file| module.debug.strings.get(file.name.as_bytes()) == Some(&name));
    let mut pieces = pieces(file.map_or(&[], |file| &file.text));
    let id = definition(module, DebugInfo::DebugSource, |module| {
        let text = file.map(|_| module.string(pieces.next().unwrap_or_default()));
        [name].into_iter().chain(text).collect()
    });
    for piece in pieces {
        let piece = module.string(piece);
        definition(module, DebugInfo::DebugSourceContinued, |_| [piece].into_iter().collect());
    }
    module.debug.sources.insert(name, id);
    id
}

/// The source, line and column operands for a place that may be in another file than the current position.
fn place_operands(module: &mut Module, span: Span) -> [Id; 3] {
    let file = module.position_of(span).unwrap_or(module.position()).file;
    let line = module.input.sources.line(span) as u32;
    let column = positions::column_of(module.input, span);
    [source_of(module, file), module.uint(line), module.uint(column)]
}

/// With their text, the included files are described whether or not any code comes from them.
fn describe_included_sources(module: &mut Module) {
    if !module.input.options.debug.non_semantic_source {
        return;
    }
    for file in module.input.options.files {
        let name = module.string(&file.name);
        source_of(module, name);
    }
}

fn compilation_unit(module: &mut Module) -> Id {
    const VERSION: u32 = 1;
    const DWARF_VERSION: u32 = 4;
    if let Some(known) = module.debug.compilation_unit {
        return known;
    }
    let language = if module.input.unit.env.is_es() { SourceLanguage::ESSL } else { SourceLanguage::GLSL };
    let main_file = module.sure(module.debug.main_file);
    let id = definition(module, DebugInfo::DebugCompilationUnit, |module| {
        joined(&module.uints(&[VERSION, DWARF_VERSION]), &[source_of(module, main_file), module.uint(language)])
    });
    module.debug.compilation_unit = Some(id);
    describe_included_sources(module);
    id
}
