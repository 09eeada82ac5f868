//! The results of the steps are values that a caller can hold.

use glissa::steps::{Reading, Session, Shader};
use glissa::{Compiler, Phase, ResourceKind, Source, Stage};

fn analyze(session: &mut Session, stage: Stage, body: &str) -> Shader {
    session.analyze(&Compiler::new(), &Source::new("shader", stage, format!("#version 450\n{body}")), Reading::Target)
}

#[test]
fn a_shader_with_errors_has_its_types_and_names() {
    let mut session = Session::new();
    let shader = analyze(&mut session, Stage::Vertex, "vec3 a = missing; void f() { a + ; } mat2 b[2]; void main() {}");
    assert!(shader.has_errors());
    let ir = session.ir();
    let names = session.names();
    let globals = shader.unit().globals.iter().map(|&id| (names.text(ir[id].name), ir.types.spell(ir[id].ty, names)));
    assert_eq!(globals.collect::<Vec<_>>(), [("a", "vec3".into()), ("b", "mat2[2]".into())]);
    assert_eq!(shader.unit().functions.iter().map(|&id| names.text(ir[id].name)).collect::<Vec<_>>(), ["f", "main"]);
    assert_eq!(session.link(&Compiler::new(), vec![shader]).err(), Some(Phase::Compile));
}

#[test]
fn messages_can_be_taken_between_steps() {
    let compiler = Compiler::new();
    let mut session = Session::new();
    let first = analyze(&mut session, Stage::Vertex, "int a__b; void main() {}");
    let early = session.messages(&compiler);
    let second = analyze(&mut session, Stage::Vertex, "void main() {}");
    assert!(!first.has_errors() && !second.has_errors());
    assert_eq!(session.link(&compiler, vec![first, second]).err(), Some(Phase::Link));
    assert_eq!((early.len(), early[0].location().unwrap().line), (1, 2));
    assert_eq!(session.messages(&compiler).len(), 2);
}

#[test]
fn one_linked_program_is_mapped_in_two_ways() {
    let mut session = Session::new();
    let body = "layout(binding = 1) buffer B { int n; }; void main() { n = 1; }";
    let shader = analyze(&mut session, Stage::Compute, body);
    let linked = session.link(&Compiler::new(), vec![shader]).unwrap();
    for base in [10, 20] {
        let compiler = Compiler::new().shift_bindings(ResourceKind::StorageBuffer, None, None, base);
        let mut session = session.clone();
        let program = session.map(&compiler, linked.clone()).unwrap();
        let module = session.lower(&compiler, &program, &program.stages()[0]).unwrap();
        assert!(module.assembly().unwrap().contains(&format!("Binding {}", base + 1)));
    }
}

#[test]
fn analysis_goes_on_where_a_shader_gets_deep() {
    let shallow: String = (0..2000).map(|index| format!("float v{index};\n")).collect();
    let deep = format!("int a__b; void main() {{ v0 = {}v1{}; }}", "(".repeat(500), ")".repeat(500));
    let source = Source::new("deep", Stage::Vertex, format!("#version 450\nint c__d;\n{shallow}{deep}"));
    let output = Compiler::new().compile(&source).unwrap();
    assert_eq!(output.warnings().iter().map(|it| it.location().unwrap().line).collect::<Vec<_>>(), [2, 2003]);
}
