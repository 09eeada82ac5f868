//! The capabilities, extensions and instruction sets that a module declares, and what they allow.

use glissa_spirv::enumerants::Capability;
use glissa_spirv::grammar::{Entry, Kind};
use glissa_spirv::requirements::Extension;
use glissa_spirv::view::View;
use glissa_spirv::{Id, Op, Version};
use rustc_hash::FxHashMap;

use crate::check::{Outcome, Place};
use crate::finding::Findings;

/// An extended instruction set.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Import {
    /// One whose grammar we have.
    Known(Kind),
    /// Another whose name starts with `NonSemantic.`. All its operands are ids.
    NonSemantic,
    /// The debug information that came before the non-semantic one. It is not checked.
    OldDebugInfo,
    /// A set for kernels or graphs. It is not checked.
    Foreign,
}

impl Import {
    fn named(name: &str) -> Option<Import> {
        Some(match (Kind::of_import(name), name) {
            (Some(kind), _) => Import::Known(kind),
            (_, "DebugInfo" | "OpenCL.DebugInfo.100") => Import::OldDebugInfo,
            (_, "OpenCL.std" | "TOSA.001000.1" | "Arm.MotionEngine.100") => Import::Foreign,
            _ if name.starts_with("NonSemantic.") => Import::NonSemantic,
            _ => return None,
        })
    }

    /// Whether its instructions can be removed without changing what the module does.
    pub fn is_non_semantic(self) -> bool {
        use Import::{Known, NonSemantic, OldDebugInfo};
        matches!(self, NonSemantic | OldDebugInfo | Known(Kind::DebugInfo | Kind::DebugPrintf | Kind::DebugBreak))
    }
}

/// A set of opcodes or capabilities. All that the grammar has are below 8,192.
struct NumberSet([u64; 128]);

impl NumberSet {
    #[inline]
    fn contains(&self, number: u32) -> bool {
        self.0.get(number as usize / 64).is_some_and(|word| word >> (number % 64) & 1 != 0)
    }

    fn insert(&mut self, number: u32) {
        if let Some(word) = self.0.get_mut(number as usize / 64) {
            *word |= 1 << (number % 64);
        }
    }
}

/// The extensions that rules ask for and the grammar does not know, as they add no instruction and no enumerant.
const OUTSIDE_GRAMMAR: [&str; 3] =
    ["SPV_KHR_non_semantic_info", "SPV_AMD_gpu_shader_half_float", "SPV_AMD_gpu_shader_int16"];

pub struct Features {
    pub version: Version,
    /// Those that are declared, and those that they imply.
    capabilities: NumberSet,
    extensions: Vec<Extension>,
    /// Those of [`OUTSIDE_GRAMMAR`].
    other_extensions: Vec<&'static str>,
    imports: FxHashMap<Id, Import>,
    /// The opcodes that have been found to be allowed.
    allowed_opcodes: NumberSet,
}

impl Features {
    pub(super) fn of(view: &View, findings: &Findings) -> Features {
        let mut features = Features {
            version: view.header().version,
            capabilities: NumberSet([0; _]),
            extensions: Vec::new(),
            other_extensions: Vec::new(),
            imports: FxHashMap::default(),
            allowed_opcodes: NumberSet([0; _]),
        };
        for inst in view.instructions() {
            match (inst.op, inst.operands) {
                (Op::Capability, &[capability, ..]) => features.declare(Capability(capability)),
                (Op::Extension, _) => features.add_extension(&inst.text(0)),
                (Op::ExtInstImport, _) => match Import::named(&inst.text(0)) {
                    Some(import) => _ = features.imports.insert(inst.id, import),
                    None => findings.add_error(inst.offset, "no extended instruction set has this name"),
                },
                _ => break,
            }
        }
        features
    }

    /// Each is kept once, so that the lists stay short. No rule asks for one that is in neither.
    fn add_extension(&mut self, name: &str) {
        if self.has_extension(name) {
            return;
        }
        self.extensions.extend(Extension::named(name));
        self.other_extensions.extend(OUTSIDE_GRAMMAR.into_iter().find(|&known| known == name));
    }

    /// Adds a capability and those that it implies. The grammar bounds the depth of the recursion.
    fn declare(&mut self, capability: Capability) {
        if let Some(entry) = Kind::Capability.entry(capability.0) {
            self.capabilities.insert(capability.0);
            for implied in entry.requirements().capabilities() {
                self.declare(implied);
            }
        }
    }

    #[inline]
    pub fn has(&self, capability: Capability) -> bool {
        self.capabilities.contains(capability.0)
    }

    pub fn has_extension(&self, name: &str) -> bool {
        self.extensions.iter().any(|extension| extension.name() == name) || self.other_extensions.contains(&name)
    }

    pub fn import(&self, id: Id) -> Option<Import> {
        self.imports.get(&id).copied()
    }

    pub fn imports_set(&self, set: Import) -> bool {
        self.imports.values().any(|&import| import == set)
    }

    #[inline]
    pub(super) fn is_known_to_allow(&self, op: Op) -> bool {
        self.allowed_opcodes.contains(op.0.into())
    }

    pub(super) fn note_allowed(&mut self, op: Op) {
        self.allowed_opcodes.insert(op.0.into());
    }

    pub(super) fn check_capabilities(&self, at: &impl Place, entry: Entry) -> Outcome {
        let needed = || entry.requirements().capabilities();
        if needed().len() == 0 || needed().any(|capability| self.has(capability)) {
            return Ok(());
        }
        let names: Vec<String> = needed().map(|capability| format!("{capability:?}")).collect();
        Err(at.error(format_args!("{} needs the capability {}", entry.name(), names.join(" or "))))
    }

    pub(super) fn check_not_removed(&self, at: &impl Place, entry: Entry) -> Outcome {
        if let Some(last) = entry.requirements().until() {
            require!(at, self.version <= last, "{} does not exist after SPIR-V {last}", entry.name());
        }
        Ok(())
    }

    /// The entry is in the module's version, or in an extension that it declares.
    pub(super) fn check_version(&self, at: &impl Place, entry: Entry) -> Outcome {
        let needs = entry.requirements();
        let is_in_core = needs.since().is_some_and(|since| since <= self.version);
        // Such an entry names only its capability, and that names the extension.
        let comes_with_capability = needs.since().is_none() && needs.extensions().len() == 0;
        if is_in_core || comes_with_capability || needs.extensions().any(|it| self.extensions.contains(&it)) {
            return Ok(());
        }
        let version = needs.since().map(|since| format!("SPIR-V {since}"));
        let ways: Vec<String> = version.into_iter().chain(needs.extensions().map(|it| it.name().into())).collect();
        Err(at.error(format_args!("{} needs {}", entry.name(), ways.join(" or "))))
    }
}
