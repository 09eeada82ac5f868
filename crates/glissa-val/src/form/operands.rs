//! Goes through an instruction's operands by the grammar.

use glissa_spirv::enumerants::{BuiltIn, Capability, Decoration, GroupOperation};
use glissa_spirv::grammar::{Category, Count, Entry, Kind};
use glissa_spirv::{Id, Instruction, Op, bits};

use super::{Features, Import, Pass};
use crate::check::{Outcome, Place};

/// The operands that are still to be read.
type Rest<'a> = &'a [u32];

impl<'a> Pass<'a> {
    #[inline]
    pub(super) fn check_operands(&mut self) -> Outcome {
        let Instruction { op, operands, .. } = self.inst;
        let Some(shape) = op.shape() else { return Ok(()) };
        if !self.form.features.is_known_to_allow(op) {
            // What is only missing a capability, an extension or a version keeps no other rule from running.
            let _ = self.check_opcode();
        }
        if shape.has_type {
            self.use_result_type()?;
        }
        let is_extended = op.is_extended();
        self.is_non_semantic = false;
        match shape.ids_and_numbers(operands.len()) {
            // Most instructions need no walk through the grammar.
            Some(literals) if !is_extended => {
                for (index, &word) in operands.iter().enumerate() {
                    if !literals.contains(index) {
                        self.use_id(word, index)?;
                    }
                }
                Ok(())
            }
            _ => {
                let mut rest = operands;
                match Kind::Op.entry(op.0.into()) {
                    Some(_) if is_extended => self.extended(&mut rest)?,
                    Some(entry) => self.parameters(entry, &mut rest)?,
                    None => {}
                }
                require!(self, rest.is_empty(), "the instruction has more operands than the grammar allows");
                Ok(())
            }
        }
    }

    #[cold]
    fn check_opcode(&mut self) -> Outcome {
        let op = self.inst.op;
        let Some(entry) = Kind::Op.entry(op.0.into()) else { return Ok(()) };
        let is_reserved = matches!(
            op,
            Op::ImageSparseSampleProjImplicitLod
                | Op::ImageSparseSampleProjExplicitLod
                | Op::ImageSparseSampleProjDrefImplicitLod
                | Op::ImageSparseSampleProjDrefExplicitLod
        );
        require!(self, !is_reserved, "this opcode is reserved");
        let features = &self.form.features;
        features.check_not_removed(self, entry)?;
        // Where it needs a capability, that stands for the version or the extension.
        if entry.requirements().capabilities().len() == 0 || op == Op::TerminateInvocation {
            features.check_version(self, entry)?;
        }
        let comes_with_amd_ballot = (Op::GroupIAddNonUniformAMD..=Op::GroupSMaxNonUniformAMD).contains(&op);
        if !(comes_with_amd_ballot && features.has_extension("SPV_AMD_shader_ballot")) {
            features.check_capabilities(self, entry)?;
        }
        self.form.features.note_allowed(op);
        Ok(())
    }

    fn extended(&mut self, rest: &mut Rest<'a>) -> Outcome {
        let set = self.word(rest)?;
        let number = self.word(rest)?;
        let Some(import) = self.form.features.import(set) else {
            return Err(self.error(format_args!("%{set} is not an imported instruction set")));
        };
        self.is_non_semantic = import.is_non_semantic();
        match import {
            Import::Known(set) => match set.entry(number) {
                Some(entry) => self.parameters(entry, rest)?,
                None => {
                    require!(self, self.is_non_semantic, "the set has no instruction {number}");
                }
            },
            Import::NonSemantic => {}
            Import::OldDebugInfo | Import::Foreign => *rest = &[],
        }
        // A later version of a non-semantic set may add instructions and operands.
        while self.is_non_semantic && !rest.is_empty() {
            self.operand(Kind::IdRef, rest)?;
        }
        Ok(())
    }

    /// The operands of an instruction or of an enumerant.
    fn parameters(&mut self, entry: Entry, rest: &mut Rest<'a>) -> Outcome {
        for (kind, count) in entry.operands_after_result() {
            if count == Count::One || !rest.is_empty() {
                self.operand(kind, rest)?;
            }
            while count == Count::Many && !rest.is_empty() {
                self.operand(kind, rest)?;
            }
        }
        Ok(())
    }

    fn word(&self, rest: &mut Rest) -> Outcome<u32> {
        rest.split_off_first().copied().ok_or_else(|| self.error(format_args!("the instruction lacks an operand")))
    }

    fn id(&mut self, rest: &mut Rest) -> Outcome {
        let index = self.inst.operands.len() - rest.len();
        let id = self.word(rest)?;
        self.use_id(id, index)
    }

    fn operand(&mut self, kind: Kind, rest: &mut Rest<'a>) -> Outcome {
        match (kind, kind.category()) {
            (_, Category::Id) => self.id(rest)?,
            (Kind::PairIdRefIdRef, _) => {
                self.id(rest)?;
                self.id(rest)?;
            }
            (Kind::PairIdRefLiteralInteger, _) => {
                self.id(rest)?;
                self.word(rest)?;
            }
            (Kind::PairLiteralIntegerIdRef, _) => {
                let selector_type = self.view.definition(self.inst.operands[0]).map_or(0, |selector| selector.ty);
                self.number(selector_type, rest)?;
                self.id(rest)?;
            }
            (Kind::LiteralString, _) => {
                let last = rest.iter().position(|word| word.to_le_bytes().contains(&0));
                let Some(last) = last else { return Err(self.error(format_args!("a string has no end"))) };
                *rest = &rest[last + 1..];
            }
            (Kind::LiteralContextDependentNumber, _) => self.number(self.inst.ty, rest)?,
            (Kind::LiteralSpecConstantOpInteger, _) => {
                let opcode = self.word(rest)?;
                match Kind::Op.entry(opcode) {
                    Some(entry) if can_specialize(Op(opcode as u16)) => self.parameters(entry, rest)?,
                    _ => return Err(self.error(format_args!("opcode {opcode} cannot make a specialization constant"))),
                }
            }
            (_, Category::ValueEnum) => {
                let value = self.word(rest)?;
                self.enumerant(kind, value, rest)?;
            }
            (_, Category::BitEnum) => {
                let mask = self.word(rest)?;
                if mask != 0 {
                    bits(mask).try_for_each(|bit| self.enumerant(kind, bit, rest))?;
                }
            }
            (_, Category::Literal | Category::Composite) => _ = self.word(rest)?,
        }
        Ok(())
    }

    /// A literal that is as wide as its type.
    fn number(&self, ty: Id, rest: &mut Rest) -> Outcome {
        let (width, is_signed) = match self.view.definition(ty).map(|ty| (ty.op, ty.operands)) {
            Some((Op::TypeInt, &[width, signedness])) => (width, signedness != 0),
            Some((Op::TypeFloat, &[width, ..])) => (width, false),
            _ => return Err(self.error(format_args!("a literal number needs the type of an integer or a float"))),
        };
        let Some(words) = rest.split_off(..width.div_ceil(32).max(1) as usize) else {
            return Err(self.error(format_args!("the literal is too short for a type of {width} bits")));
        };
        if !width.is_multiple_of(32)
            && let Some(&last) = words.last()
        {
            let spare = 32 - width % 32;
            let extended = if is_signed { ((last << spare) as i32 >> spare) as u32 } else { last << spare >> spare };
            require!(self, last == extended, "the literal's bits above its {width} must be zero, or repeat its sign");
        }
        Ok(())
    }

    fn enumerant(&mut self, kind: Kind, value: u32, rest: &mut Rest<'a>) -> Outcome {
        let Some(entry) = kind.entry(value) else {
            return Err(self.error(format_args!("{value} is not a value of {kind:?}")));
        };
        let _ = self.check_enumerant(kind, entry);
        self.parameters(entry, rest)
    }

    fn check_enumerant(&self, kind: Kind, entry: Entry) -> Outcome {
        let features = &self.form.features;
        if needs_its_capability(kind, entry.number(), features) {
            features.check_capabilities(self, entry)?;
        }
        features.check_not_removed(self, entry)?;
        features.check_version(self, entry)
    }
}

fn needs_its_capability(kind: Kind, value: u32, features: &Features) -> bool {
    match kind {
        // The capabilities that the grammar lists for a capability are implied.
        Kind::Capability => false,
        // `gl_PerVertex` declares these whether or not the shader uses them.
        Kind::BuiltIn => !matches!(BuiltIn(value), BuiltIn::PointSize | BuiltIn::ClipDistance | BuiltIn::CullDistance),
        Kind::Decoration => !(features.has(Capability::Shader) && Decoration(value) == Decoration::FPRoundingMode),
        Kind::GroupOperation => {
            GroupOperation(value) > GroupOperation::ExclusiveScan || !features.has_extension("SPV_AMD_shader_ballot")
        }
        _ => true,
    }
}

/// Whether `OpSpecConstantOp` takes the opcode in a shader.
fn can_specialize(op: Op) -> bool {
    const RUNS: [(Op, Op); 7] = [
        (Op::UConvert, Op::QuantizeToF16),
        (Op::UDiv, Op::SDiv),
        (Op::UMod, Op::SMod),
        (Op::LogicalEqual, Op::SLessThanEqual),
        (Op::ShiftRightLogical, Op::Not),
        (Op::CompositeExtract, Op::CompositeInsert),
        (Op::VectorShuffle, Op::VectorShuffle),
    ];
    matches!(op, Op::SNegate | Op::IAdd | Op::ISub | Op::IMul)
        || matches!(op, Op::CooperativeMatrixLengthKHR | Op::CooperativeMatrixLengthNV)
        || RUNS.iter().any(|&(first, last)| (first..=last).contains(&op))
}
