//! The tables against the signatures of the specification.

use expect_test::{Expect, expect};
use glissa_language::{Profile, Sampler, SamplerKind, Scalar, Stage, Target};

use crate::*;

fn environment(version: u16, profile: Profile, stage: Stage) -> Environment {
    Environment { version, profile, stage, target: Target::default() }
}

fn check(name: &str, env: Environment, args: impl FnOnce(&mut Types) -> Vec<TypeId>, expected: Expect) {
    let mut types = Types::default();
    let names = glissa_source::Names::new();
    let mut found = Vec::new();
    let args = args(&mut types);
    if let Some(family) = find(name, &env) {
        overloads(family, &env, &args, &mut types, &mut found);
    }
    let line = |overload: &Overload| {
        let parameters: Vec<_> = overload.params.iter().map(|parameter| types.spell(parameter.ty, &names)).collect();
        format!("{} ({}) {:?}\n", types.spell(overload.result, &names), parameters.join(", "), overload.requires)
    };
    expected.assert_eq(&found.iter().map(line).collect::<String>());
}

#[test]
fn an_exact_match_is_the_only_candidate() {
    let env = environment(450, Profile::Core, Stage::Vertex);
    check(
        "max",
        env,
        |_| vec![TypeId::vector(Scalar::U32, 3), TypeId::UINT],
        expect![[r#"
        uvec3 (uvec3, uint) []
    "#]],
    );
}

#[test]
fn candidates_have_the_types_of_their_version() {
    let args = |_: &mut Types| vec![TypeId::INT];
    check(
        "sqrt",
        environment(120, Profile::None, Stage::Vertex),
        args,
        expect![[r#"
        float (float) []
    "#]],
    );
    check(
        "sqrt",
        environment(450, Profile::Core, Stage::Vertex),
        args,
        expect![[r#"
        float16_t (float16_t) []
        float (float) []
        double (double) []
    "#]],
    );
}

#[test]
fn an_extension_is_needed_until_the_version_that_took_it_in() {
    let args = |_: &mut Types| vec![TypeId::FLOAT];
    check(
        "dFdx",
        environment(100, Profile::Es, Stage::Fragment),
        args,
        expect![[r#"
        float (float) [OES_standard_derivatives]
    "#]],
    );
    check(
        "dFdx",
        environment(300, Profile::Es, Stage::Fragment),
        args,
        expect![[r#"
        float (float) []
    "#]],
    );
    check("dFdx", environment(300, Profile::Es, Stage::Vertex), args, expect![""]);
}

#[test]
fn long_vectors_keep_their_length() {
    let args = |types: &mut Types| vec![types.intern(Type::LongVector(Scalar::F32, glissa_ir::Length::Fixed(7)))];
    check(
        "isnan",
        environment(450, Profile::Core, Stage::Compute),
        args,
        expect![[r#"
        vector<bool, 7> (vector<float, 7>) []
    "#]],
    );
}

#[test]
fn a_scalar_beside_a_long_vector_is_not_converted() {
    let args =
        |types: &mut Types| vec![types.intern(Type::LongVector(Scalar::F32, glissa_ir::Length::Fixed(7))), TypeId::INT];
    check("max", environment(450, Profile::Core, Stage::Compute), args, expect![""]);
}

#[test]
fn texture_signatures_follow_from_the_sampler() {
    let shadow = Sampler { shadow: true, arrayed: true, ..Sampler::plain(SamplerKind::Combined) };
    let args = |types: &mut Types| {
        vec![types.intern(Type::Sampler(shadow)), TypeId::INT, TypeId::INT, TypeId::INT, TypeId::INT]
    };
    check(
        "textureGradOffset",
        environment(330, Profile::Core, Stage::Vertex),
        args,
        expect![[r#"
        float (sampler2DArrayShadow, vec4, vec2, vec2, ivec2) []
    "#]],
    );
}

#[test]
fn every_name_is_found_and_every_type_keyword_exists() {
    for (index, family) in FAMILIES.iter().enumerate() {
        let name = family.name.text();
        assert_eq!(BuiltinFunction::from_name(name).map(|function| function as usize), Some(index), "{name}");
    }
    for pattern in &tables::PATTERNS {
        if let tables::Shape::Named(keyword) = pattern.shape {
            assert!(glissa_language::BasicType::from_name(keyword.text()).is_some(), "{}", keyword.text());
        }
    }
}

/// `UPDATE_EXPECT=1 cargo test` rewrites the page.
#[test]
fn the_manual_lists_every_extension() {
    let mut page = String::from(
        "# Extensions\n\nThese are the names that `#extension` accepts. The page is generated from the compiler's tables.\n\n\
         | Extension | Functions that ask for it |\n| --- | --- |\n",
    );
    for &extension in Extension::ALL {
        let mut names: Vec<_> =
            ROWS.iter().filter(|row| row.extensions().contains(&extension)).map(|row| row.function.name()).collect();
        names.dedup();
        let listed = names.iter().take(4).map(|name| format!("`{name}`")).collect::<Vec<_>>().join(", ");
        let more = if names.len() > 4 { format!(" and {} more", names.len() - 4) } else { String::new() };
        page += &format!("| {} | {listed}{more} |\n", extension.name());
    }
    expect_test::expect_file!["../../../docs/extensions.md"].assert_eq(&page);
}

#[test]
fn a_function_without_a_result_has_an_effect() {
    for row in ROWS.iter().filter(|row| row.arity != Arity::Shaped && matches!(row.result().shape, tables::Shape::Void))
    {
        let lasting = Effects::WRITES | Effects::ORDERS | Effects::OUTPUTS;
        assert!(row.lowering().effects.intersects(lasting), "{}", row.function);
    }
}
