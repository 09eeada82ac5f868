//! Instructions that are not modelled. One with an effect is recorded; any other is some function of its operands
//! and of the state that it may read.

use glissa_spirv::{Glsl, Id, Instruction, MemorySemantics, Op};

use crate::inputs::{hash, mix};
use crate::machine::{Machine, Step};
use crate::memory::{IMAGES, Sharing};
use crate::pointers::Pointer;
use crate::program::Set;
use crate::scalar::{Format, Scalar, Value};
use crate::trace::{Event, Stop};

/// Of what a pointer operand points to, no more than this is looked at.
const MOST_POINTED_TO: usize = 256;

const ORDERING: u32 = MemorySemantics::Acquire
    | MemorySemantics::Release
    | MemorySemantics::AcquireRelease
    | MemorySemantics::SequentiallyConsistent;

/// The memory that an effect shows to others, and that others may then write.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reach {
    Nothing,
    Space(u32),
    Class(Sharing),
    /// All is seen, and nothing is written.
    Shows,
    Everything,
}

#[derive(Clone, Copy)]
enum Behaviour {
    Pure,
    /// It depends on which invocations run it together.
    Convergent,
    ConvergentByComponent,
    ReadsImages,
    /// It may differ after any effect.
    ReadsState,
    Effect(Reach),
    /// It reaches the memory of its first operand, and all that is shared if it orders memory.
    Writes,
    Ends(Reach),
}

use Behaviour::*;

/// By the start of an opcode's name; the first row that fits counts. Any other opcode is pure if it has a result,
/// and has every effect if not.
const BEHAVIOURS: [(&str, Behaviour); 13] = [
    ("Kill TerminateInvocation", Ends(Reach::Class(Sharing::Shared))),
    ("IgnoreIntersection TerminateRay EmitMeshTasks Abort", Ends(Reach::Shows)),
    ("DemoteToHelperInvocation", Effect(Reach::Shows)),
    ("Emit", Effect(Reach::Class(Sharing::Handed))),
    (
        "End RayQueryInitialize RayQueryProceed RayQueryTerminate RayQueryConfirm RayQueryGenerate",
        Effect(Reach::Nothing),
    ),
    ("ControlBarrier MemoryBarrier BeginInvocationInterlock", Effect(Reach::Class(Sharing::Shared))),
    ("ReportIntersection", Effect(Reach::Everything)),
    ("ImageWrite TensorWrite", Effect(Reach::Space(IMAGES))),
    ("Atomic CooperativeMatrixStore CooperativeVectorStore", Writes),
    ("ImageRead ImageSparseRead TensorRead", ReadsImages),
    ("ReadClock IsHelperInvocation", ReadsState),
    ("DPd Fwidth", ConvergentByComponent),
    ("Group Subgroup Cooperative ImageQueryLod", Convergent),
];

impl Machine<'_> {
    fn behaviour(&self, instruction: &Instruction) -> Behaviour {
        let Some(name) = instruction.op.name() else { return Effect(Reach::Everything) };
        let row = BEHAVIOURS.iter().find(|(starts, _)| starts.split(' ').any(|start| name.starts_with(start)));
        match (instruction.op, instruction.operands, row) {
            (Op::EndInvocationInterlockEXT, ..) => Effect(Reach::Class(Sharing::Shared)),
            (Op::ExtInst, &[set, ..], _) if self.program.set(set) == Set::Debugging => Effect(Reach::Nothing),
            (_, _, Some(&(_, Convergent)) | None) if self.types[instruction.ty].size == 0 && instruction.id == 0 => {
                Effect(Reach::Everything)
            }
            (_, _, Some(&(_, behaviour))) => behaviour,
            _ if name.ends_with("ImplicitLod") => Convergent,
            _ => Pure,
        }
    }

    pub fn opaque(&mut self, instruction: &Instruction) -> Step<Value> {
        let behaviour = self.behaviour(instruction);
        let state = match behaviour {
            Pure => 0,
            Convergent | ConvergentByComponent => {
                let meeting = self.meeting(instruction);
                self.trace.meetings.insert(meeting);
                hash([self.setting.neighbour.is_some_and(|theirs| theirs.contains(&meeting)), self.is_demoted])
            }
            ReadsImages => {
                self.progress.shared_reads += 1;
                self.memory.spaces[IMAGES as usize].epoch
            }
            ReadsState => self.trace.events.len() as u64,
            Effect(reach) => return self.effect(instruction, reach),
            Writes => return self.effect(instruction, self.reach(instruction)?),
            Ends(reach) => {
                self.effect(instruction, reach)?;
                return Err(Stop::Ended);
            }
        };
        let state = mix(instruction.op.0.into(), state);
        match (behaviour, instruction.op, instruction.operands) {
            (ConvergentByComponent, _, &[operand]) => {
                let format = self.format_of(operand);
                let each =
                    |scalar: &Scalar| scalar.bits().map(|bits| self.setting.inputs.value(mix(state, bits), format));
                Ok(self.value(operand)?.iter().map(each).map(Scalar::from).collect())
            }
            (_, Op::ExtInst, &[set, number @ (Glsl::Modf | Glsl::Frexp), whole, rest])
                if self.program.set(set) == Set::Glsl =>
            {
                let key = digest(number.into(), self.value(whole)?.iter().map(|scalar| scalar.bits()));
                self.overwrite(rest, key.map(|key| !key))?;
                self.made_up(instruction.ty, key)
            }
            _ => {
                let operands = self.operands(instruction)?;
                self.made_up(instruction.ty, digest(state, operands))
            }
        }
    }

    fn reach(&self, instruction: &Instruction) -> Step<Reach> {
        let is_atomic = instruction.op.name().is_some_and(|name| name.starts_with("Atomic"));
        if is_atomic
            && let &[_pointer, _scope, semantics, ..] = instruction.operands
            && self.bits(semantics)?.is_some_and(|semantics| semantics as u32 & ORDERING != 0)
        {
            return Ok(Reach::Class(Sharing::Shared));
        }
        let pointer = Pointer::of(self.scalar(instruction.operands.first().copied().unwrap_or(0))?);
        Ok(Reach::Space(pointer.ok_or(Stop::Undefined("stores to an undefined place"))?.space))
    }

    /// The operands are compared, so what comes of it need only depend on how many effects came before.
    fn effect(&mut self, instruction: &Instruction, reach: Reach) -> Step<Value> {
        let operands = self.operands(instruction)?;
        self.record(instruction.op, operands, reach);
        self.is_demoted |= instruction.op == Op::DemoteToHelperInvocation;
        let key = hash([self.trace.events.len() as u64]);
        for place in id_places(instruction) {
            let id = instruction.operands[place];
            if matches!(self.value(id), Ok([Scalar::Pointer(pointer)]) if pointer.is_local()) {
                self.overwrite(id, Some(mix(key, place as u64)))?;
            }
        }
        self.made_up(instruction.ty, Some(key))
    }

    /// Adds an effect to the trace. Others see the memory that it reaches, and may then write that.
    pub fn record(&mut self, op: Op, operands: Vec<Option<u64>>, reach: Reach) {
        self.progress.changes += 1;
        let mut changes = Vec::new();
        for (index, space) in (0..).zip(&mut self.memory.spaces) {
            let is_reached = match reach {
                Reach::Nothing => false,
                Reach::Space(reached) => index == reached,
                Reach::Class(sharing) => space.sharing == sharing,
                Reach::Shows | Reach::Everything => matches!(space.sharing, Sharing::Handed | Sharing::Shared),
            };
            if is_reached {
                space.publish(&mut changes);
            }
            if is_reached && reach != Reach::Shows {
                space.overwrite(self.trace.events.len() as u64 + 1);
            }
        }
        changes.sort_unstable_by_key(|change| change.place);
        self.trace.events.push(Event { op, operands, changes });
    }

    /// Stores a made-up value through a pointer.
    fn overwrite(&mut self, pointer: Id, key: Option<u64>) -> Step {
        let ty = self.types.pointee(self.program.type_of(pointer));
        let pointer = Pointer::of(self.scalar(pointer)?).ok_or(Stop::Undefined("stores to an undefined place"))?;
        let value = self.made_up(ty, key)?;
        self.progress.changes += usize::from(self.read(pointer, ty) != value);
        self.write(pointer, ty, &value);
        Ok(())
    }

    /// A value that follows from a key. Without one, it is undefined.
    fn made_up(&mut self, ty: Id, key: Option<u64>) -> Step<Value> {
        let mut value = Value::with_capacity(self.size(ty)?);
        self.types.formats(ty, &mut |format| {
            value.push(key.map(|key| self.setting.inputs.value(mix(key, value.len() as u64), format)).into());
        });
        Ok(value)
    }

    /// All that an instruction is given, in a form that does not depend on ids.
    fn operands(&mut self, instruction: &Instruction) -> Step<Vec<Option<u64>>> {
        let program = self.program;
        let ids = id_places(instruction);
        let mut out = Vec::new();
        for (place, &word) in instruction.operands.iter().enumerate() {
            let definition = if ids.contains(&place) { program.definition(word) } else { None };
            match definition {
                Some(definition) if definition.op == Op::Function => {
                    out.extend(self.called_back(word, instruction)?.iter().map(|scalar| scalar.bits()));
                }
                Some(definition) if definition.op == Op::String => out.push(Some(hash(definition.operands.to_vec()))),
                Some(definition) if definition.ty != 0 && instruction.op.name().is_some() => {
                    self.operand(word, &mut out)?
                }
                // Whether the word is an id is a guess, so it need not have a value.
                Some(definition) if definition.ty != 0 => self.operand(word, &mut out).unwrap_or(()),
                _ if ids.contains(&place) => {}
                _ => out.push(Some(word.into())),
            }
        }
        Ok(out)
    }

    /// Adds the scalars of a value. For a pointer, it adds where that points and what is there.
    fn operand(&self, id: Id, out: &mut Vec<Option<u64>>) -> Step {
        let ty = self.program.type_of(id);
        let pointee = self.types.pointee(ty);
        let value = self.value(id)?;
        let is_pointer = value.len() == 1 && (pointee != 0 || self.types[ty].format == Format::Address);
        if !is_pointer {
            out.extend(value.iter().map(|scalar| scalar.bits()));
            return Ok(());
        }
        let pointer = Pointer::of(value[0]).ok_or(Stop::Undefined("passes an undefined pointer"))?;
        let epoch = self.memory.spaces.get(pointer.space as usize).map_or(0, |space| space.epoch);
        out.push(Some(mix(self.key(pointer), epoch)));
        if self.types[pointee].size <= MOST_POINTED_TO {
            out.extend(self.read(pointer, pointee).iter().map(|scalar| scalar.bits()));
        }
        Ok(())
    }

    /// What a function that decodes or combines elements gives for some arguments.
    fn called_back(&mut self, function: Id, user: &Instruction) -> Step<Value> {
        let program = self.program;
        let after = program.instructions.iter().skip(program.index_of(function).unwrap_or(0) + 1);
        let parameters = after.take_while(|instruction| instruction.op == Op::FunctionParameter);
        let arguments = (0..).zip(parameters).map(|(key, parameter)| self.made_up(parameter.ty, Some(key)));
        let arguments = arguments.collect::<Step<_>>()?;
        self.call(function, arguments, user.offset)
    }
}

/// Any word of an unknown instruction may be an id.
fn id_places(instruction: &Instruction) -> Vec<usize> {
    if instruction.op.name().is_some() { instruction.id_places() } else { (0..instruction.operands.len()).collect() }
}

/// A hash of some operands, unless one is undefined.
fn digest(start: u64, operands: impl IntoIterator<Item = Option<u64>>) -> Option<u64> {
    operands.into_iter().try_fold(start, |state, bits| Some(mix(state, bits?)))
}
