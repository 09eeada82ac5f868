//! The extended instruction sets.

use glissa_spirv::enumerants::{Capability, StorageClass};
use glissa_spirv::grammar::Kind;
use glissa_spirv::{AmdBallot, AmdGcn, AmdTrinary, Glsl, Op};

use super::patterns::Pattern::{ComponentOf, Constant, TypeOf, Unchecked};
use super::patterns::*;
use super::{debug_info, memory, patterns};
use crate::check::{Check, NO_VUID, Outcome};
use crate::form::Import;
use crate::module::Stages;
use crate::options::Relaxation;

const RESULT: Peer = Peer::Result;
const INTS_LIKE_RESULT: Pattern = INTS.shaped_as(RESULT);

/// Whether an instruction may stand among a function's variables, or among a block's phis.
pub fn may_lead_block(c: &Check) -> bool {
    c.inst.op == Op::ExtInst && c.features.import(c.operand(0)) == Some(Import::OldDebugInfo)
}

pub fn instruction(outer: &Check) -> Outcome {
    let Some(import) = outer.features.import(outer.operand(0)) else { return Ok(()) };
    let may_refer_ahead = outer.inst.op == Op::ExtInstWithForwardRefsKHR;
    require!(outer, import.is_non_semantic() || !may_refer_ahead, "only a non-semantic instruction can refer ahead");
    let Import::Known(set) = import else { return Ok(()) };
    let number = outer.operand(1);
    let c = &outer.skipping(2);
    match set {
        Kind::Glsl => glsl(c, number),
        Kind::DebugInfo => debug_info::instruction(c, number),
        Kind::DebugPrintf => {
            require!(c, c.op(c.operand(0)) == Op::String, "the format must be an OpString");
            Ok(())
        }
        _ => amd_signature(set, number).map_or(Ok(()), |signature| patterns::advise(c, signature)),
    }
}

fn glsl_signature(number: u32) -> Signature {
    match number {
        Glsl::SAbs | Glsl::SSign | Glsl::UMin | Glsl::SMin | Glsl::UMax | Glsl::SMax | Glsl::UClamp | Glsl::SClamp => {
            signature![INTS; INTS_LIKE_RESULT, INTS_LIKE_RESULT, INTS_LIKE_RESULT]
        }
        Glsl::FindILsb => signature![INTS; INTS_LIKE_RESULT],
        Glsl::FindSMsb | Glsl::FindUMsb => signature![INTS.bits(32); INTS_LIKE_RESULT],
        Glsl::Radians..=Glsl::Log2 => signature![FLOATS.bits(16 | 32); SAME, SAME],
        Glsl::Determinant => signature![ComponentOf(FIRST); FLOATS.matrix()],
        Glsl::MatrixInverse => signature![FLOATS.matrix(); SAME],
        Glsl::Modf | Glsl::Frexp => signature![FLOATS; SAME],
        Glsl::ModfStruct | Glsl::FrexpStruct => signature![Unchecked; FLOATS],
        Glsl::Ldexp => signature![FLOATS; SAME, INTS.sized_as(RESULT)],
        Glsl::PackSnorm4x8 | Glsl::PackUnorm4x8 => signature![I32; F32.vector(4)],
        Glsl::PackSnorm2x16 | Glsl::PackUnorm2x16 | Glsl::PackHalf2x16 => signature![I32; F32.vector(2)],
        Glsl::PackDouble2x32 => signature![FLOAT.bits(64); I32.vector(2)],
        Glsl::UnpackSnorm4x8 | Glsl::UnpackUnorm4x8 => signature![F32.vector(4); I32],
        Glsl::UnpackSnorm2x16 | Glsl::UnpackUnorm2x16 | Glsl::UnpackHalf2x16 => signature![F32.vector(2); I32],
        Glsl::UnpackDouble2x32 => signature![I32.vector(2); FLOAT.bits(64)],
        Glsl::Length | Glsl::Distance => signature![ComponentOf(FIRST); FLOATS, TypeOf(FIRST)],
        Glsl::Cross => signature![FLOATS.vector(3); SAME, SAME],
        Glsl::Refract => signature![FLOATS; SAME, SAME, FLOAT],
        Glsl::InterpolateAtCentroid => signature![FLOATS.bits(16 | 32)],
        Glsl::InterpolateAtSample => signature![FLOATS.bits(16 | 32); Unchecked, I32],
        Glsl::InterpolateAtOffset => signature![FLOATS.bits(16 | 32); Unchecked, FLOATS.bits(16 | 32).vector(2)],
        _ => signature![FLOATS; SAME, SAME, SAME],
    }
}

fn glsl(c: &Check, number: u32) -> Outcome {
    patterns::check(c, glsl_signature(number))?;
    let x = c.operand_type(0);
    let is_second_part = |ty| match number {
        Glsl::Modf | Glsl::ModfStruct => ty == x,
        _ => INTS.bits(16 | 32).sized_as(FIRST).fits(c, ty),
    };
    match number {
        Glsl::IMix => return c.fail(format_args!("IMix is reserved")),
        Glsl::Determinant | Glsl::MatrixInverse => {
            require!(c, x.count == c.element(x).count, "the matrix must be square");
        }
        Glsl::Modf | Glsl::Frexp => {
            let pointer = memory::pointer(c, 1)?;
            let fits = pointer.op == Op::TypeUntypedPointerKHR || is_second_part(c.element(pointer));
            require!(c, fits, "the pointer must point to the type of the second part");
        }
        Glsl::ModfStruct | Glsl::FrexpStruct => {
            let fits =
                matches!(*c.members(c.result_type()), [first, second] if first == x.id && is_second_part(c.ty(second)));
            require!(c, fits, "the result must be a structure of the operand's two parts");
        }
        Glsl::InterpolateAtCentroid..=Glsl::InterpolateAtOffset => {
            c.needs(Capability::InterpolationFunction, "this instruction")?;
            c.only_in(Stages::FRAGMENT, NO_VUID, "this instruction")?;
            let is_input = x.storage == StorageClass::Input && x.element == c.inst.ty;
            let will_be_input = c.relaxes(Relaxation::BeforeHlslLegalization) && c.op(c.operand(0)) == Op::Load;
            require!(c, is_input || will_be_input, "the interpolant must point to an input of the result's type");
        }
        _ => {}
    }
    Ok(())
}

fn amd_signature(set: Kind, number: u32) -> Option<Signature> {
    Some(match (set, number) {
        (Kind::AmdGcn, AmdGcn::CubeFaceIndexAMD) => signature![F32; F32.vector(3)],
        (Kind::AmdGcn, AmdGcn::CubeFaceCoordAMD) => signature![F32.vector(2); F32.vector(3)],
        (Kind::AmdGcn, AmdGcn::TimeAMD) => signature![INT.bits(64)],
        (Kind::AmdBallot, AmdBallot::SwizzleInvocationsAMD) => signature![VALUES; SAME, Constant(&I32.vector(4))],
        (Kind::AmdBallot, AmdBallot::SwizzleInvocationsMaskedAMD) => signature![VALUES; SAME, Constant(&I32.vector(3))],
        (Kind::AmdBallot, AmdBallot::WriteInvocationAMD) => signature![VALUES; SAME, SAME, I32],
        (Kind::AmdBallot, AmdBallot::MbcntAMD) => signature![I32; INT],
        (Kind::AmdTrinary, AmdTrinary::FMin3AMD | AmdTrinary::FMax3AMD | AmdTrinary::FMid3AMD) => {
            signature![FLOATS; SAME, SAME, SAME]
        }
        (Kind::AmdTrinary, _) => signature![INTS; SAME, SAME, SAME],
        _ => return None,
    })
}
