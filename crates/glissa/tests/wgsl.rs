//! The WGSL of the shaders in `wgsl/`, and what is refused. `.ci/integration webgpu` gives the same shaders to Dawn, and
//! runs those that have a line `// Right:`. Run with `UPDATE_EXPECT=1` to renew the `.wgsl` files.

use std::path::Path;

use glissa::wgsl::BindingKind;
use glissa::{Compiler, Module, Optimization, Source, Stage, Target, VulkanVersion};

fn compiler() -> Compiler {
    Compiler::shaderc().target(Target::Vulkan(VulkanVersion::V1_2)).for_wgsl()
}

fn module_of(name: &str) -> Module {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/wgsl").join(name);
    compiler().compile(&Source::from_file(&path).unwrap()).unwrap().modules()[0].clone()
}

#[test]
fn the_text_is_as_recorded() {
    for name in [
        "agreement.comp",
        "constants.comp",
        "discards.frag",
        "flow.comp",
        "functions.comp",
        "overrides.comp",
        "sharing.comp",
        "skin.vert",
        "textures.frag",
    ] {
        let module = module_of(name);
        expect_test::expect_file![format!("wgsl/{name}.wgsl")].assert_eq(&module.to_wgsl().unwrap().text);
        compiler().optimize(&module, Optimization::Speed).unwrap().to_wgsl().unwrap();
    }
}

#[test]
fn added_bindings_follow_the_rule() {
    let bindings = module_of("textures.frag").to_wgsl().unwrap().bindings;
    assert_eq!(bindings.iter().map(|it| it.binding).collect::<Vec<_>>(), [0, 1, 2, 3, 4, 5, 6, 499, 500, 501, 504]);
    assert_eq!(bindings[7].kind, BindingKind::Buffer { ty: "read-only-storage", min_binding_size: 8 });
    assert_eq!(bindings[9].kind, BindingKind::Sampler { ty: "comparison" });
}

#[test]
fn a_sampler_of_integers_or_of_plain_depths_does_not_filter() {
    let text = "#version 450
        layout(binding = 0) uniform texture2D depths;
        layout(binding = 1) uniform texture2D colors;
        layout(binding = 2) uniform sampler forDepths;
        layout(binding = 3) uniform sampler forColors;
        layout(binding = 4) uniform samplerShadow comparing;
        layout(binding = 5) uniform usampler2D counts;
        layout(location = 0) out vec4 color;
        void main() {
            color = texture(sampler2D(depths, forDepths), vec2(0)) + texture(sampler2D(colors, forColors), vec2(0));
            color += texture(sampler2DShadow(depths, comparing), vec3(0)) + textureGather(counts, vec2(0));
        }";
    let output = compiler().compile(&Source::new("a.frag", Stage::Fragment, text)).unwrap();
    let samplers = output.modules()[0].to_wgsl().unwrap().bindings.into_iter().filter_map(|it| match it.kind {
        BindingKind::Sampler { ty } => Some(ty),
        _ => None,
    });
    assert_eq!(samplers.collect::<Vec<_>>(), ["non-filtering", "filtering", "comparison", "non-filtering"]);
}

#[test]
fn what_webgpu_lacks_is_an_error_at_its_line() {
    for (declarations, statement, words) in [
        (
            "layout(binding = 1) uniform sampler2D maps[2];",
            "x = textureLod(maps[0], vec2(0), 0).x;",
            "arrays of textures",
        ),
        ("", "x = float(double(x) * 0.1lf);", "64-bit floats"),
        ("layout(binding = 1) uniform writeonly image2D to;", "imageStore(to, ivec2(0), vec4(0));", "format"),
        ("layout(binding = 1, r32ui) uniform uimage2D to;", "imageAtomicAdd(to, ivec2(0), 1u);", "on images"),
        (
            "layout(binding = 1, rg32f) uniform image2D to;",
            "imageStore(to, ivec2(0), imageLoad(to, ivec2(1)));",
            "both read and write",
        ),
        ("layout(binding = 0) uniform Same { float y; };", "x = y;", "both need binding 0"),
        ("", "if (gl_LocalInvocationID.x > 0) barrier();", "the condition at a.comp:4"),
        ("shared uint n[2];", "if (n[gl_LocalInvocationID.x] > 0) barrier();", "whole workgroup"),
        ("shared uint n;", "if (atomicAdd(n, 1) > 0) return; barrier();", "whole workgroup"),
        (
            "uint n; void set() { n = 1; }",
            "if (gl_LocalInvocationID.x > 0) set(); if (n > 0) barrier();",
            "whole workgroup",
        ),
        (
            "uint n; void set(uint to) { n = to; }",
            "set(gl_LocalInvocationID.x); if (n > 0) barrier();",
            "whole workgroup",
        ),
        (
            "void own(out uint n) { n = gl_LocalInvocationID.x; }",
            "uint n; own(n); if (n > 0) barrier();",
            "whole workgroup",
        ),
        ("", "for (int i = 0; i < 4; i++) { barrier(); if (gl_LocalInvocationID.x == i) break; }", "whole workgroup"),
        ("uint n; void wait() { barrier(); }", "n = gl_LocalInvocationID.x; if (n > 0) wait();", "whole workgroup"),
        ("shared float all[70000];", "x = all[0];", "shared memory of 280000 bytes"),
        ("", "memoryBarrierBuffer();", "memory barrier"),
    ] {
        let text = format!(
            "#version 450\nlayout(binding = 0) buffer B {{ float x; }}; {declarations}\nvoid main() {{\n{statement}\n}}"
        );
        let output = compiler().compile(&Source::new("a.comp", Stage::Compute, text)).unwrap();
        let message = output.refusal(&output.modules()[0].to_wgsl().unwrap_err());
        assert!(message.text().contains(words), "{message}");
        assert_eq!(message.location().unwrap().line, 4, "{message}");
    }
}

#[test]
fn deep_nesting_is_refused_and_long_chains_are_cut() {
    let wgsl = |body: String| {
        let text = format!("#version 450\nlayout(binding = 0) buffer B {{ float x; }};\nvoid main() {{ {body} }}");
        compiler().compile(&Source::new("a.comp", Stage::Compute, text)).unwrap().modules()[0].to_wgsl()
    };
    assert!(wgsl("if (x > 0.0) ".repeat(200) + "x = 1.0;").unwrap_err().message.contains("deep"));
    assert!(wgsl("if (x > 0.0) ".repeat(70) + "x = 1.0;").unwrap_err().message.contains("deep"));
    assert!(wgsl("if (x > 0.0) x = 1.0; else ".repeat(120) + "x = 2.0;").is_ok());
    let text = wgsl(format!("x = x{};", " + x".repeat(5000))).unwrap().text;
    assert!(text.lines().all(|line| line.len() < 200));
}

#[test]
fn one_condition_selects_whole_vectors() {
    let text = "#version 450\nlayout(binding = 0) buffer B { vec2 v; } b;\nvoid main() { b.v = b.v.x > 0 ? vec2(1) : vec2(2); }";
    let output = Compiler::new().for_wgsl().compile(&Source::new("a.comp", Stage::Compute, text)).unwrap();
    assert!(output.modules()[0].to_wgsl().unwrap().text.contains("select(vec2f(2.0), vec2f(1.0), b.v.x > 0.0)"));
}

#[test]
fn a_damaged_module_is_an_error_and_no_panic() {
    let words = module_of("flow.comp").words().to_vec();
    let is_refused = |index: usize| {
        let mut changed = words.clone();
        changed[index] ^= 1 << (index % 3);
        Module::from_words(changed).to_wgsl().is_err()
    };
    assert!((0..words.len()).step_by(7).filter(|&index| is_refused(index)).count() > 50);
}
