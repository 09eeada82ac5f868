//! What SPIR-V cannot hold gets a message, and long flat code compiles.

mod lowering;

use expect_test::expect;
use glissa::Stage;
use lowering::shader;

fn first_line(text: &str) -> String {
    let error = shader(Stage::Compute, "", text).compile().expect_err("an error").to_string();
    error.lines().next().unwrap_or_default().into()
}

#[test]
fn a_long_sum_compiles() {
    let text = format!("void main() {{ float x; x = x{}; }}", " + x".repeat(100_000));
    assert!(shader(Stage::Compute, "", &text).compile().unwrap().words().len() > 900_000);
}

#[test]
fn a_ladder_past_the_nesting_limit_compiles_with_a_warning() {
    let ladder =
        |steps| format!("void main() {{ int i; if (i == 0) i++; {} }}", "else if (i == 1) i++; ".repeat(steps));
    let warnings = |steps| shader(Stage::Compute, "", &ladder(steps)).compile().unwrap().warnings().len();
    assert_eq!([warnings(1000), warnings(1100)], [0, 1]);
}

#[test]
fn comparing_huge_arrays_runs_out_of_ids() {
    expect!["ERROR: the shader needs more than the 4,194,303 ids that SPIR-V allows"]
        .assert_eq(&first_line("void main() { float a[50000000], b[50000000]; bool same = a == b; }"));
}

#[test]
fn a_huge_constant_fits_no_instruction() {
    let text = format!("const int table[] = {{ {} }}; void main() {{}}", "1,".repeat(70_000));
    expect!["ERROR: the shader needs an instruction of more than 65,535 words"].assert_eq(&first_line(&text));
}

#[test]
fn a_large_table_can_be_indexed_many_times() {
    let (table, reads) = ("1,".repeat(20_000), "i = table[i];".repeat(20_000));
    let text = format!("const int table[] = {{ {table} }}; void main() {{ int i; {reads} }}");
    let output = shader(Stage::Compute, "", &text).compile().unwrap();
    assert!(output.words().len() < 40 * 20_000);
}

#[test]
fn what_has_no_value_gets_a_message_and_no_module() {
    let statements = [
        ("EXT_debug_printf", "debugPrintfEXT(\"%d\", barrier());"),
        ("EXT_nonuniform_qualifier", "nonuniformEXT(barrier());"),
        ("EXT_ray_query", "rayQueryEXT q; rayQueryGetIntersectionTEXT(q, COMMITTED);"),
    ];
    for (extension, statement) in statements {
        let body = format!("layout(constant_id = 0) const bool COMMITTED = true; void main() {{ {statement} }}");
        let error = shader(Stage::Compute, extension, &body).vulkan_1_3().compile().unwrap_err();
        assert_eq!(error.messages()[0].code(), "not-in-spirv", "{error}");
    }
}
