//! The module's form, in one pass: the header, the order of the sections, the grammar of each instruction, what it
//! needs declared, and its ids. The pass also gathers who uses what.

mod features;
mod ids;
mod operands;
mod order;

use glissa_spirv::enumerants::Capability;
use glissa_spirv::grammar::Kind;
use glissa_spirv::view::View;
use glissa_spirv::{Header, Id, Instruction, Op, ReadError, Version};

pub use self::features::{Features, Import};
pub use self::ids::{IdFacts, Role, Uses};
use self::order::Order;
use crate::check::Place;
use crate::finding::{Finding, Findings, Verdict};
use crate::options::{Limit, Options};

/// What the pass has learnt of a module whose form is right.
pub struct Form {
    pub features: Features,
    /// By id.
    pub ids: Vec<IdFacts>,
    /// The ids of the types, in the module's order.
    pub types: Vec<Id>,
    /// By function.
    pub uses: Vec<Uses>,
}

struct Pass<'a> {
    view: &'a View<'a>,
    findings: &'a Findings,
    form: Form,
    inst: Instruction<'a>,
    order: Order,
    /// The current function's blocks so far, and those of the functions before it. Its parameters count as a block.
    blocks: u32,
    /// What `blocks` was at the current function's parameters, or zero outside functions.
    function_start: u32,
    /// The pointers that `OpTypeForwardPointer` has announced.
    forward_pointers: rustc_hash::FxHashSet<Id>,
    /// Whether the current instruction is of a non-semantic or a debugging set.
    is_non_semantic: bool,
}

impl Place for Pass<'_> {
    fn findings_and_offset(&self) -> (&Findings, usize) {
        (self.findings, self.inst.offset)
    }
}

pub fn check(view: &View, options: &Options, findings: &Findings) -> Option<Form> {
    if let Some((offset, what)) = beyond_rules(view, options) {
        findings.add(Finding::new(Verdict::CannotJudge, offset, format!("cannot judge {what}"), None));
        return None;
    }
    for &flaw in view.flaws() {
        findings.add_error(flaw.offset, ReadError::from(flaw).problem);
    }
    let features = Features::of(view, findings);
    // A wrong version or bound keeps no other rule from running.
    let mut is_sound = !findings.has_errors();
    check_header(view.header(), options, findings);
    if !is_sound {
        return None;
    }
    let Some(first) = view.instructions().next() else {
        findings.add_error(0, "the module has no instructions");
        return None;
    };
    let form = Form { features, ids: vec![IdFacts::default(); view.id_count()], types: Vec::new(), uses: Vec::new() };
    let mut pass = Pass {
        view,
        findings,
        form,
        inst: first,
        order: Order::default(),
        blocks: 0,
        function_start: 0,
        forward_pointers: Default::default(),
        is_non_semantic: false,
    };
    for inst in view.instructions() {
        pass.inst = inst;
        pass.enter();
        // The result is defined in any case, so that one fault is not reported at each use.
        is_sound &= pass.check_order().and_then(|()| pass.check_operands()).is_ok();
        pass.define();
    }
    if !pass.order.has_memory_model {
        findings.add_error(0, "the module has no OpMemoryModel");
    }
    (is_sound && pass.order.has_memory_model).then_some(pass.form)
}

fn check_header(header: Header, options: &Options, findings: &Findings) {
    let Header { version, bound, .. } = header;
    let environment = options.environment;
    if version != Version::new(1, version.minor()) {
        findings.add_error(Header::VERSION_OFFSET, &format!("{:#010x} is no version of SPIR-V", version.0));
    } else if !environment.takes(version) {
        findings.add_error(
            Header::VERSION_OFFSET,
            &format!("the module is SPIR-V {version}, which {environment} does not take"),
        );
    }
    let most = options.limit(Limit::IdBound);
    if bound as usize > most {
        findings.add_error(Header::BOUND_OFFSET, &format!("the bound on ids is {bound}, and the limit is {most}"));
    }
}

/// If there are no rules for a module: the offset of the capability that shows that, and what kind of module it is.
fn beyond_rules(view: &View, options: &Options) -> Option<(usize, &'static str)> {
    let has_graph = std::cell::LazyCell::new(|| view.declarations().any(|inst| inst.op == Op::GraphARM));
    let mut capabilities = view.instructions().take_while(|inst| inst.op == Op::Capability);
    capabilities.find_map(|inst| {
        let what = match Capability(*inst.operands.first()?) {
            // Under Vulkan a kernel is simply invalid, which the rules for capabilities say.
            Capability::Kernel if options.environment.vulkan().is_none() => {
                "an OpenCL kernel; the rules here are for shaders"
            }
            Capability::GraphARM if *has_graph => "a graph; the rules here are for shaders",
            Capability(number) if Kind::Capability.entry(number).is_none() => {
                "a module with a capability that glissa does not know"
            }
            _ => return None,
        };
        Some((inst.offset, what))
    })
}
