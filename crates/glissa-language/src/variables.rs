//! The built-in variables, constants and structures, as tables that the build script makes from `data/`.
//!
//! The tables refer to each other by index. They hold no pointers, so start-up costs nothing.

use crate::{BasicType, Builtin, Environment, Extension, Limit, Profile, Scalar, Stage, StageSet};

include!(concat!(env!("OUT_DIR"), "/variables.rs"));

/// Where some items of a table start and end.
#[derive(Clone, Copy)]
pub(crate) struct Run(pub u16, pub u16);

impl Run {
    fn of<T>(self, table: &[T]) -> &[T] {
        &table[self.0.into()..self.1.into()]
    }

    pub fn text(self) -> &'static str {
        &NAMES[self.0.into()..self.1.into()]
    }
}

/// A qualifier of a built-in variable.
#[derive(Clone, Copy)]
pub enum BuiltinWord {
    In,
    Out,
    Const,
    Uniform,
    Flat,
    Patch,
    Volatile,
    Perprimitive,
    Perview,
    Lowp,
    Mediump,
    Highp,
}

/// The size of a dimension, or a component of a constant.
#[derive(Clone, Copy)]
pub enum BuiltinNumber {
    /// `[]`
    Open,
    Literal(i64),
    Limit(Limit),
}

/// A [`BuiltinType`] as the tables hold it.
#[derive(Clone, Copy)]
enum Base {
    Basic(BasicType),
    Named(Builtin),
    Alias(Builtin),
    Definition(Run),
    Block { name: Run, members: Run, has_instance: bool },
}

/// The type of a built-in variable, without its dimensions.
pub enum BuiltinType {
    Basic(BasicType),
    /// A structure that another row defines.
    Named(Builtin),
    /// The row is a second name of this variable.
    Alias(Builtin),
    /// The row is no variable, but defines a structure of these members.
    Definition(&'static [BuiltinVariable]),
    /// The members are those of all versions and stages.
    Block {
        name: &'static str,
        members: &'static [BuiltinVariable],
        has_instance: bool,
    },
}

/// Some versions of some profiles, and whether the target must or must not be Vulkan or SPIR-V.
struct Clause {
    core: bool,
    compatibility: bool,
    es: bool,
    from: u16,
    to: u16,
    vulkan: Option<bool>,
    spirv: Option<bool>,
}

impl Clause {
    fn holds(&self, env: &Environment) -> bool {
        let has_profile = match env.profile {
            Profile::Core | Profile::None => self.core,
            Profile::Compatibility => self.compatibility,
            Profile::Es => self.es,
        };
        has_profile
            && (self.from..=self.to).contains(&env.version)
            && self.vulkan.is_none_or(|wanted| wanted == env.is_vulkan())
            && self.spirv.is_none_or(|wanted| wanted == env.is_spirv())
    }
}

/// One row of `data/`: a variable, a constant, a block or a member, in some versions and stages.
pub struct BuiltinVariable {
    name: Run,
    builtin: Option<Builtin>,
    words: Run,
    base: Base,
    dimensions: Run,
    values: Run,
    stages: StageSet,
    clauses: Run,
    extensions: Run,
}

impl BuiltinVariable {
    pub fn find(builtin: Builtin, env: &Environment) -> Option<&'static BuiltinVariable> {
        builtin.rows().of(&VARIABLES).iter().find(|row| row.is_visible(env))
    }

    /// Whether some version or stage declares it outside a block.
    pub fn exists_anywhere(builtin: Builtin) -> bool {
        builtin.rows().of(&VARIABLES).iter().any(|row| !row.is_alias())
    }

    /// What a version and stage declare outside blocks.
    pub fn all(env: &Environment) -> impl Iterator<Item = &'static BuiltinVariable> {
        VARIABLES.iter().filter(|row| row.is_visible(env) && !row.is_alias())
    }

    fn is_alias(&self) -> bool {
        matches!(self.base, Base::Alias(_))
    }

    pub fn is_visible(&self, env: &Environment) -> bool {
        self.stages.contains(env.stage) && self.clauses.of(&CLAUSES).iter().any(|clause| clause.holds(env))
    }

    pub fn name(&self) -> &'static str {
        self.name.text()
    }

    /// A member of a structure, such as `near`, has none.
    pub fn builtin(&self) -> Option<Builtin> {
        self.builtin
    }

    pub fn words(&self) -> &'static [BuiltinWord] {
        self.words.of(&WORDS)
    }

    pub fn ty(&self) -> BuiltinType {
        match self.base {
            Base::Basic(basic) => BuiltinType::Basic(basic),
            Base::Named(name) => BuiltinType::Named(name),
            Base::Alias(other) => BuiltinType::Alias(other),
            Base::Definition(members) => BuiltinType::Definition(members.of(&MEMBERS)),
            Base::Block { name, members, has_instance } => {
                BuiltinType::Block { name: name.text(), members: members.of(&MEMBERS), has_instance }
            }
        }
    }

    /// The outermost comes first.
    pub fn dimensions(&self) -> &'static [BuiltinNumber] {
        self.dimensions.of(&NUMBERS)
    }

    /// The components of a constant.
    pub fn values(&self) -> &'static [BuiltinNumber] {
        self.values.of(&NUMBERS)
    }

    /// One of these, if there are any, must be on.
    pub fn extensions(&self) -> &'static [Extension] {
        self.extensions.of(&EXTENSIONS)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Target;

    #[test]
    fn a_variable_is_found_only_in_its_stages_and_versions() {
        let finds = |name, stage, version, profile| {
            BuiltinVariable::find(name, &Environment { version, profile, stage, target: Target::default() }).is_some()
        };
        assert!(finds(Builtin::BaseVertex, Stage::Vertex, 460, Profile::Core));
        assert!(!finds(Builtin::BaseVertex, Stage::Vertex, 450, Profile::Core));
        assert!(!finds(Builtin::BaseVertex, Stage::Fragment, 460, Profile::Core));
        assert!(finds(Builtin::MeshVerticesEXT, Stage::Mesh, 320, Profile::Es));
        assert!(finds(Builtin::Vertex, Stage::Vertex, 450, Profile::Compatibility));
        assert!(!finds(Builtin::Vertex, Stage::Vertex, 450, Profile::Core));
    }
}
