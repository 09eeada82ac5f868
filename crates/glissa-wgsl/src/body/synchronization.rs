//! Barriers, atomic operations and subgroup operations.

use glissa_spirv::Op;
use glissa_spirv::enumerants::{GroupOperation, MemorySemantics, Scope};
use glissa_ssa::InstId;

use super::operators::Sign;
use super::{Body, Operation};
use crate::interface::Stage;
use crate::syntax::{Expr, Stmt};
use crate::types::Scalar;
use crate::usage::is_annotation;
use crate::{Result, lacks, sound};

/// The memories that a barrier may order, each with its function.
const BARRIERS: [(MemorySemantics, &str); 3] = [
    (MemorySemantics::WorkgroupMemory, "workgroupBarrier()"),
    (MemorySemantics::UniformMemory, "storageBarrier()"),
    (MemorySemantics::ImageMemory, "textureBarrier()"),
];

/// No more than a few barriers in a row mean anything.
const REACH: usize = 8;

impl Body<'_, '_> {
    /// Each of WGSL's barriers also waits for the workgroup. So a memory barrier is written as a part of the control
    /// barrier next to it, and has no counterpart where there is none.
    pub(super) fn barrier(&mut self, op: Op, operation: Operation) -> Result<()> {
        let code = self.code;
        let is_in_run = |&at: &InstId| {
            let op = code[at].op;
            op == Op::MemoryBarrier || op == Op::ControlBarrier || is_annotation(op)
        };
        let before = InstId::FIRST.until(self.at).rev().take(REACH).take_while(is_in_run);
        let mut run = before.chain(self.at.until(code.end()).take(REACH).take_while(is_in_run));
        if op == Op::MemoryBarrier {
            if run.any(|at| code[at].op == Op::ControlBarrier) {
                return Ok(());
            }
            return lacks("memory barrier but one that stands next to a `barrier()`");
        }
        if self.writer.stage != Stage::Compute || self.module.index(operation.operand(0)?) != Some(Scope::Workgroup.0) {
            return lacks("barrier but that of a compute shader's workgroup");
        }
        let semantics = run
            .filter(|&at| !is_annotation(code[at].op))
            .filter_map(|at| self.module.index(*code.operands(at).last()?));
        let ordered = MemorySemantics(semantics.fold(MemorySemantics::WorkgroupMemory.0, |all, bits| all | bits));
        let needed = BARRIERS.iter().filter(|row| ordered.intersects(row.0));
        self.block.extend(needed.map(|row| Stmt::Simple(Expr::name(row.1))));
        Ok(())
    }

    pub(super) fn atomic(&mut self, op: Op, operation: Operation) -> Result<Option<Expr>> {
        /// The bits of the semantics that ask for an order: acquire, release, both, and sequential consistency.
        const ORDERS: u32 = 0x1e;
        let place = self.place(operation.operand(0)?)?;
        let own = self.writer.numeric(place.ty)?.scalar;
        if !self.is_known(operation.operand(2)?, |semantics| semantics & ORDERS == 0) {
            return lacks("atomic operations that acquire or release");
        }
        let (name, sign) = match op {
            Op::AtomicLoad => ("atomicLoad", Sign::Either),
            Op::AtomicStore => ("atomicStore", Sign::Either),
            Op::AtomicExchange => ("atomicExchange", Sign::Either),
            Op::AtomicIAdd | Op::AtomicIIncrement => ("atomicAdd", Sign::Either),
            Op::AtomicISub | Op::AtomicIDecrement => ("atomicSub", Sign::Either),
            Op::AtomicSMin => ("atomicMin", Sign::Signed),
            Op::AtomicUMin => ("atomicMin", Sign::Unsigned),
            Op::AtomicSMax => ("atomicMax", Sign::Signed),
            Op::AtomicUMax => ("atomicMax", Sign::Unsigned),
            Op::AtomicAnd => ("atomicAnd", Sign::Either),
            Op::AtomicOr => ("atomicOr", Sign::Either),
            Op::AtomicXor => ("atomicXor", Sign::Either),
            _ => return self.compare_exchange(place.expr, own, operation).map(Some),
        };
        if sign.apply(own) != own {
            return lacks("atomic minimum or maximum with another sign than its variable's");
        }
        let mut arguments = vec![place.expr.address()];
        match operation.operands.get(3) {
            Some(&operand) => arguments.push(self.value_as(operand, own)?),
            None if op == Op::AtomicLoad => {}
            None => arguments.push(Expr::constant("1")),
        }
        let call = Expr::call(name, &arguments);
        if op == Op::AtomicStore || self.plan.uses(self.at) == 0 {
            self.block.push(Stmt::Simple(call));
            return Ok(None);
        }
        Ok(Some(call))
    }

    /// WGSL's exchange may fail although the values are equal. It is then tried again.
    fn compare_exchange(&mut self, place: Expr, scalar: Scalar, operation: Operation) -> Result<Expr> {
        let new = self.value_as(operation.operand(4)?, scalar)?;
        let expected = self.value_as(operation.operand(5)?, scalar)?;
        let [pointer, expected, new] = [place.address(), expected, new].map(|it| self.bind(it));
        let name = self.writer.names.local("old");
        let old = self.declare("var", name, expected.clone());
        let outer = std::mem::take(&mut self.block);
        let attempt = self.bind(Expr::call("atomicCompareExchangeWeak", &[pointer, expected.clone(), new]));
        self.block.push(Stmt::Assign(old.clone(), attempt.clone().member("old_value")));
        let is_done = attempt.member("exchanged").binary("||", &old.clone().binary("!=", &expected));
        self.block.push(Stmt::guard(is_done, vec![Stmt::Break]));
        let body = std::mem::replace(&mut self.block, outer);
        self.block.push(Stmt::Loop { body, continuing: Vec::new(), break_if: None });
        Ok(old)
    }

    pub(super) fn subgroup(&mut self, op: Op, operation: Operation) -> Result<Expr> {
        if self.writer.stage == Stage::Vertex {
            return lacks("subgroup operations in vertex shaders");
        }
        self.writer.enable("enable subgroups", "subgroups");
        self.writer.add_directive("diagnostic(off, subgroup_uniformity)");
        // The first operand is the scope.
        let operands = sound(operation.operands.get(1..))?;
        let last = operands.last().and_then(|&it| self.module.index(it));
        let scan = operation.literals.first().map(|&it| GroupOperation(it));
        let (name, takes) = match (op, scan, last) {
            (Op::GroupNonUniformElect, ..) => ("subgroupElect", 0),
            (Op::GroupNonUniformAll, ..) => ("subgroupAll", 1),
            (Op::GroupNonUniformAny, ..) => ("subgroupAny", 1),
            (Op::GroupNonUniformBallot, ..) => ("subgroupBallot", 1),
            (Op::GroupNonUniformBroadcastFirst, ..) => ("subgroupBroadcastFirst", 1),
            (Op::GroupNonUniformBroadcast | Op::GroupNonUniformShuffle, ..) => ("subgroupShuffle", 2),
            (Op::GroupNonUniformShuffleXor, ..) => ("subgroupShuffleXor", 2),
            (Op::GroupNonUniformShuffleUp, ..) => ("subgroupShuffleUp", 2),
            (Op::GroupNonUniformShuffleDown, ..) => ("subgroupShuffleDown", 2),
            (Op::GroupNonUniformQuadBroadcast, _, Some(0..4)) => ("quadBroadcast", 2),
            (Op::GroupNonUniformQuadSwap, _, Some(way @ 0..3)) => {
                (["quadSwapX", "quadSwapY", "quadSwapDiagonal"][way as usize], 1)
            }
            (_, Some(scan), _) if let Some(name) = arithmetic(op, scan) => (name, 1),
            _ => return lacks(format_args!("subgroup operation like `{}` in this form", crate::name_of(op))),
        };
        let Some(&first) = operands.first().filter(|_| takes > 0) else { return Ok(Expr::call_own(name, &[])) };
        let ty = self.numeric_of(first)?;
        let mut arguments = vec![self.value(first)?];
        // Only the votes take booleans.
        let is_converted =
            ty.scalar == Scalar::Bool && !matches!(name, "subgroupAll" | "subgroupAny" | "subgroupBallot");
        if is_converted {
            arguments[0] = Expr::call(ty.of(Scalar::U32).name(), &arguments);
        }
        if takes == 2 {
            let which = self.value_as(*sound(operands.get(1))?, Scalar::U32)?;
            arguments.push(if name == "quadBroadcast" { which } else { self.at_run_time(which) });
        }
        let value = Expr::call_own(name, &arguments);
        Ok(if is_converted { Expr::call(ty.name(), &[value]) } else { value })
    }
}

fn arithmetic(op: Op, scan: GroupOperation) -> Option<&'static str> {
    let names: &[&str] = match op {
        Op::GroupNonUniformIAdd | Op::GroupNonUniformFAdd => {
            &["subgroupAdd", "subgroupInclusiveAdd", "subgroupExclusiveAdd"]
        }
        Op::GroupNonUniformIMul | Op::GroupNonUniformFMul => {
            &["subgroupMul", "subgroupInclusiveMul", "subgroupExclusiveMul"]
        }
        _ if (Op::GroupNonUniformSMin..=Op::GroupNonUniformFMin).contains(&op) => &["subgroupMin"],
        _ if (Op::GroupNonUniformSMax..=Op::GroupNonUniformFMax).contains(&op) => &["subgroupMax"],
        Op::GroupNonUniformBitwiseAnd | Op::GroupNonUniformLogicalAnd => &["subgroupAnd"],
        Op::GroupNonUniformBitwiseOr | Op::GroupNonUniformLogicalOr => &["subgroupOr"],
        Op::GroupNonUniformBitwiseXor | Op::GroupNonUniformLogicalXor => &["subgroupXor"],
        _ => &[],
    };
    // The names are in the order of the operation's numbers.
    names.get(scan.0 as usize).copied()
}
