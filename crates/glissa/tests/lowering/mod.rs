//! Compiles a few lines of GLSL, and compares a part of the module's assembly text.
#![allow(dead_code)]

use expect_test::Expect;
use glissa::{Compiler, Source, Stage, Switch, Target, VulkanVersion};

pub struct Case {
    pub compiler: Compiler,
    stage: Stage,
    text: String,
}

/// A shader for Vulkan 1.0, in GLSL 4.60 unless it names a version.
pub fn shader(stage: Stage, extensions: &str, body: &str) -> Case {
    let (version, body) =
        body.split_once('\n').filter(|parts| parts.0.starts_with("#version")).unwrap_or(("#version 460", body));
    let extensions: String =
        extensions.split_whitespace().map(|name| format!("#extension GL_{name} : require\n")).collect();
    let compiler = Compiler::new().enable(Switch::AutoBindings).enable(Switch::AutoLocations);
    Case { compiler, stage, text: format!("{version}\n{extensions}{body}") }
}

impl Case {
    pub fn with(self, change: impl FnOnce(Compiler) -> Compiler) -> Case {
        Case { compiler: change(self.compiler), ..self }
    }

    pub fn vulkan_1_3(self) -> Case {
        self.with(|compiler| compiler.target(Target::Vulkan(VulkanVersion::V1_3)))
    }

    pub fn compile(&self) -> Result<glissa::Output, glissa::Error> {
        self.compiler.compile(&Source::new("shader", self.stage, &self.text))
    }

    fn lines(&self) -> Vec<String> {
        let output = self.compile().unwrap_or_else(|error| panic!("{error}"));
        output.modules()[0].assembly().unwrap().lines().map(|line| format!("{}\n", line.trim())).collect()
    }

    /// The instructions of the functions.
    pub fn code(&self, expected: Expect) {
        let code = self.lines().into_iter().skip_while(|line| !line.contains("OpLabel")).skip(1);
        expected.assert_eq(
            &code.filter(|line| !line.contains("OpVariable") && !line.contains("OpFunctionEnd")).collect::<String>(),
        );
    }

    /// The instructions that hold any of the words.
    pub fn only(&self, words: &str, expected: Expect) {
        let wanted = |line: &String| words.split(' ').any(|word| line.contains(word));
        expected.assert_eq(&self.lines().into_iter().filter(wanted).collect::<String>());
    }
}
