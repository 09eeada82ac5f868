//! The variables that keep the value that they start with.

use glissa_ir::walk::statements;
use glissa_ir::{Direction, ExprId, ExprKind, StmtKind, VariableId};
use rustc_hash::FxHashMap;

use crate::Shader;
use crate::arguments::{builtin_direction, direction};
use crate::places::{unconverted, variable_of};

pub struct Steady {
    /// By variable: how many places write it, its initializer included. The count saturates.
    writes: Vec<u8>,
    /// The initializers of the local variables that nothing else writes, and that no comparison tests.
    initializers: FxHashMap<VariableId, ExprId>,
}

impl Steady {
    pub fn of(shader: &Shader) -> Steady {
        let ir = shader.ir;
        let writes = count_writes(shader);
        let mut is_tested = vec![false; ir.variables.len()];
        for expr in shader.expressions() {
            if let ExprKind::Binary(op, left, right) = ir[expr].kind
                && op.is_comparison()
            {
                for variable in [left, right].into_iter().filter_map(|it| variable_of(ir, unconverted(ir, it))) {
                    is_tested[variable.index()] = true;
                }
            }
        }
        let mut initializers = FxHashMap::default();
        for statement in shader.unit.functions.iter().flat_map(|&function| statements(ir[function].statements())) {
            if let StmtKind::Declare(variable, Some(assignment)) = statement.kind
                && let ExprKind::Assign(None, _, value) = ir[assignment].kind
                && writes[variable.index()] == 1
                && !is_tested[variable.index()]
            {
                initializers.insert(variable, value);
            }
        }
        Steady { writes, initializers }
    }

    pub fn is_never_written(&self, parameter: VariableId) -> bool {
        self.writes[parameter.index()] == 0
    }

    /// A variable that is tested is left out, since the test may guard what its value would break.
    pub fn initializer(&self, variable: VariableId) -> Option<ExprId> {
        self.initializers.get(&variable).copied()
    }
}

fn count_writes(shader: &Shader) -> Vec<u8> {
    let ir = shader.ir;
    let mut writes = vec![0u8; ir.variables.len()];
    let mut count = |place: ExprId| {
        if let Some(variable) = variable_of(ir, place) {
            writes[variable.index()] = writes[variable.index()].saturating_add(1);
        }
    };
    for expr in shader.expressions() {
        match ir[expr].kind {
            ExprKind::Call(callee, list) => {
                for (&parameter, &argument) in ir[callee].parameters.iter().zip(&ir.arguments[list]) {
                    if direction(ir, parameter) != Direction::In {
                        count(argument);
                    }
                }
            }
            ExprKind::Builtin(id, list) => {
                let arguments = &ir.arguments[list];
                for (index, &argument) in arguments.iter().enumerate() {
                    if builtin_direction(ir, id, arguments, index) != Direction::In {
                        count(argument);
                    }
                }
            }
            _ if let Some(target) = ir.assigned(expr) => count(target),
            _ => {}
        }
    }
    writes
}
