//! Shaders in, the shape of the tree or the messages out.

use expect_test::{Expect, expect};
use glissa_language::{Stage, Target};
use glissa_preprocess::{Options, preprocess};
use glissa_source::{Depth, Diagnostics, Names, Sources};

use crate::tree::*;

fn parse(text: &str) -> (Tree, Names, String) {
    let mut sources = Sources::new();
    let mut names = Names::new();
    let mut diagnostics = Diagnostics::new();
    let root = sources.add_file("main.vert", text.as_bytes().into());
    let options = Options::new(Stage::Vertex, Target::default());
    let mut includer = |_: glissa_preprocess::IncludeRequest| Err(String::new());
    let input = preprocess(root, &options, &mut includer, &mut sources, &mut names, &mut diagnostics);
    let mut reader = crate::Reader::new(&input, &sources, &names, &mut diagnostics);
    let mut tree = Tree::default();
    for depth in std::iter::successors(Some(Depth::Shallow), |depth| depth.deeper()) {
        depth.run(|| while reader.read(&mut tree, &names, &mut diagnostics) {}).unwrap();
    }
    let messages =
        diagnostics.into_sorted().into_iter().map(|it| format!("{}: {}\n", sources.line(it.span), it.message));
    (tree, names, messages.collect())
}

fn reports(text: &str, expected: Expect) {
    expected.assert_eq(&parse(text).2);
}

fn show(tree: &Tree, names: &Names, id: ExprId) -> String {
    let node = |head: &str, operands: &[ExprId]| {
        let operands = operands.iter().map(|&operand| format!(" {}", show(tree, names, operand)));
        format!("({head}{})", operands.collect::<String>())
    };
    match tree[id].kind {
        ExprKind::Name(name) => names.text(name).into(),
        ExprKind::Literal(Literal::Int(value)) => value.to_string(),
        ExprKind::Unary { op, operand, .. } => node(&format!("{op:?}"), &[operand]),
        ExprKind::Binary { op, left, right, .. } => node(&format!("{op:?}"), &[left, right]),
        ExprKind::Assign { target, value, .. } => node("=", &[target, value]),
        ExprKind::Conditional { condition, then, otherwise, .. } => node("?", &[condition, then, otherwise]),
        ExprKind::Comma { left, right, .. } => node(",", &[left, right]),
        ExprKind::Index { base, index, .. } => node("[]", &[base, index]),
        ExprKind::Field { base, field: name } | ExprKind::Method { base, method: name, .. } => {
            node(names.text(name.name), &[base])
        }
        ExprKind::Call { callee, arguments } => node(names.text(callee.name), &tree[arguments]),
        ExprKind::Construct { arguments, .. } => node("construct", &tree[arguments]),
        ExprKind::Cast { operand, .. } => node("cast", &[operand]),
        other => format!("{other:?}"),
    }
}

/// One line for each statement of `main`.
fn statements(body: &str, expected: Expect) {
    let extensions = "#extension GL_NV_explicit_typecast : enable\n#extension GL_EXT_long_vector : enable";
    let (tree, names, messages) =
        parse(&format!("#version 460\n{extensions}\nstruct S {{ int a; }};\nvoid main() {{ {body} }}"));
    let Some(&Item::Function { body, .. }) = tree.items.last() else { panic!("{messages}") };
    let StmtKind::Block(list) = tree[body].kind else { panic!("a body is a block") };
    let line = |&id: &StmtId| match tree[id].kind {
        StmtKind::Expression(expr) => show(&tree, &names, expr) + "\n",
        StmtKind::Declaration(_) => "declaration\n".into(),
        StmtKind::If { branches, otherwise } => format!("{} branches, else: {}\n", branches.len(), otherwise.is_some()),
        other => format!("{other:?}\n"),
    };
    expected.assert_eq(&(tree[list].iter().map(line).collect::<String>() + &messages));
}

#[test]
fn operators_bind_as_in_the_specification() {
    statements(
        "a - b - c * d; a || b ^^ c && d | e; a = b = c ? d : e ? f : g, h; -a.b[1]++; a << 1 < b == c;",
        expect![[r#"
        (Subtract (Subtract a b) (Multiply c d))
        (Or a (Xor b (And c (BitOr d e))))
        (, (= a (= b (? c d (? e f g)))) h)
        (Negate (PostIncrement ([] (b a) 1)))
        (Equal (Less (ShiftLeft a 1) b) c)
    "#]],
    );
}

#[test]
fn declarations_are_told_from_expressions_without_scopes() {
    statements(
        "S s; S[2] t; s[2] = 1; S[2](s, s); S(1).a; vec2(1).x; float[2] f; vector<float, 8> v; vector<int, 5>(1); (S)s; (s) - 1;",
        expect![[r#"
            declaration
            declaration
            (= ([] s 2) 1)
            (construct s s)
            (a (S 1))
            (x (construct 1))
            declaration
            declaration
            (construct 1)
            (cast s)
            (Subtract s 1)
        "#]],
    );
}

#[test]
fn long_chains_do_not_nest() {
    statements(
        &format!("{} ;", "if (a) b; else ".repeat(1000)),
        expect![[r#"
        1000 branches, else: true
    "#]],
    );
    reports(&format!("int a = 1{};", " + 1".repeat(1000)), expect![[""]]);
    reports(
        &format!("int a = {}1{};", "(".repeat(5000), ")".repeat(5000)),
        expect![[r#"
        1: this nests more than 4000 deep
    "#]],
    );
}

#[test]
fn one_mistake_gives_one_error() {
    reports(
        "#version 450
        struct S { int a int b; };
        uniform B { vec4 ; float x; } b;
        void f() {
            int a = 1
            int b = (2 + ;
            for (int i = 0; i < ; i++) { a++; }
            if (a b) { a = 2; } else { a = 3; }
            g(1, , 2);
        }
        }
        void main() { float c = 1.0;",
        expect![[r#"
            2: expected `;`, found the keyword `int`
            3: expected the name of a member, found `;`
            6: expected `;`, found the keyword `int`
            7: expected an expression, found `;`
            8: expected `)`, found `b`
            9: expected an expression, found `,`
            11: expected a declaration, found `}`
        "#]],
    );
}

#[test]
fn keywords_depend_on_version_and_extensions() {
    reports(
        "#version 310 es
        int float16_t, vector;
        float16_t early;
        #extension GL_EXT_shader_16bit_storage : enable
        float16_t late;
        double wide;
        patch in vec4 corner;
        int class;
        int buffer;
        void main() { [[unroll]] for (;;) int x = (int) 1.0; }",
        expect![[r#"
            3: `float16_t` needs the extension GL_EXT_shader_explicit_arithmetic_types_float16
            6: `double` does not exist in ESSL
            7: `patch` needs `#version 320 es` or the extension GL_EXT_tessellation_shader
            8: `class` is a reserved word
            9: `buffer` is a keyword from version 310 on, so it cannot be a name here
            10: an attribute on a statement needs the extension GL_EXT_control_flow_attributes
            10: a cast in parentheses needs the extension GL_NV_explicit_typecast
        "#]],
    );
}
