//! Measures how time and memory grow when one dimension of a shader grows tenfold.

use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use crate::Result;

/// The most that ten times the input may cost.
const BOUND: f64 = 12.0;
const RUNS: usize = 7;

/// A shader that repeats `global` at file scope and `statement` in `main`, with `#` standing for the number.
/// A directive starts with `%`.
struct Dimension {
    name: &'static str,
    /// The smaller of the two counts.
    count: usize,
    global: Repeated,
    statement: Repeated,
    flags: &'static [&'static str],
}

impl Dimension {
    const fn with_flags(self, flags: &'static [&'static str]) -> Dimension {
        Dimension { flags, ..self }
    }
}

/// What comes before, what repeats, and what comes after.
type Repeated = [&'static str; 3];

const fn each(text: &'static str) -> Repeated {
    ["", text, ""]
}

const fn row(name: &'static str, count: usize, global: Repeated, statement: Repeated) -> Dimension {
    Dimension { name, count, global, statement, flags: &[] }
}

const NONE: Repeated = each("");
const WIDE: Repeated = ["struct S {", "float m#;", "} s, other; float first(S of) { return of.m0; }"];

const DIMENSIONS: &[Dimension] = &[
    row("statements in a function", 10_000, NONE, each("sum = sum * x + 1.0;")),
    row("functions", 4000, each("float f#(float a) { return a + x; }"), each("sum += f#(sum);")),
    row("globals", 5000, each("float g# = 1.0;"), each("sum += g#;")),
    row(
        "overloads of one name",
        2000,
        each("struct S# { float a; }; float f(S# s, float b) { return s.a + b; }"),
        each("sum += f(S#(x), 1);"),
    ),
    row("distinct constants", 10_000, NONE, each("sum += #.5;")),
    row("struct types", 4000, each("struct S# { float a; int b; };"), each("{ S# s; s.a = x; sum += s.a; }")),
    row("members", 1600, ["struct S {", "float m#;", "} s;"], each("sum += s.m#;")),
    row("members, and variables of that structure", 1600, WIDE, each("{ S t; t.m0 = x; sum += t.m0; }")),
    row("members, and arguments of that structure", 1600, WIDE, each("sum += first(s);")),
    row("members, and assignments of that structure", 1600, WIDE, each("s = other;")),
    row(
        "members of a block, under `-q`",
        1600,
        ["layout(binding = 0) uniform B {", "float m#;", "};"],
        each("sum += m#;"),
    )
    .with_flags(&["-q"]),
    row("loose uniforms, under `-R -q`", 1600, each("uniform float u#;"), each("sum += u#;"))
        .with_flags(&["-R", "-q", "--amb"]),
    row("macros", 10_000, each("%define M#(a) (a + #.0)"), each("sum += M#(x);")),
    row("includes", 2000, each("%include \"part#.glsl\""), NONE),
    row("`switch` cases", 1600, NONE, ["switch (i) {", "case #: sum += x; break;", "}"]),
    row("array initializer length", 6000, ["const float table[] = {", "#.5,", "};"], ["sum = table[i];", "", ""]),
    row("errors reported", 5000, NONE, each("sum += missing#;")),
];

/// For these, the optimiser is timed, on the compiled module. So are the bug checks, since both follow control flow.
const OPTIMISED: &[Dimension] = &[
    row("statements in a function", 10_000, NONE, each("sum = sum * x + #.5;")),
    row("branches", 4000, NONE, ["float t = x;", "if (i > #) { t += sin(t); } else { sum += t; }", ""]),
    row("loops", 2000, NONE, ["float t = x;", "for (int k = 0; k < i; k++) t += sin(t + #.5);", "sum = t;"]),
    row("locals", 4000, NONE, each("float t# = x; if (i > #) t# = sin(sum); sum += t#;")),
    row("private variables", 3000, each("float g# = 1.0;"), each("if (i > #) g# = sin(sum); sum += g#;")),
    row(
        "exits from one loop",
        3000,
        NONE,
        ["float t = x; for (;;) {", "float u# = i > # ? sin(t) : x; if (u# > t) break; t += u#;", "} sum = t;"],
    ),
    row("`switch` cases", 1600, NONE, ["float t = x; switch (i) {", "case #: t = sin(t + #.5); break;", "} sum = t;"]),
    row("functions", 3000, each("float f#(float a) { return sin(a) + #.5; }"), each("sum += f#(sum);")),
    row(
        "calls of one function",
        3000,
        ["float f(float a) { if (a < x) return x; return sin(a); }", "", ""],
        each("sum += f(sum);"),
    ),
    row(
        "unrolled loops",
        1000,
        NONE,
        each("{ float a[4]; [[unroll]] for (int k = 0; k < 4; k++) a[k] = sin(sum + k); sum = a[1] * a[3]; }"),
    ),
];

const VALIDATED: &[Dimension] = &[
    row("ids", 20_000, NONE, each("sum = sum * x + #.5;")),
    row("blocks", 10_000, NONE, each("if (i > #) sum += x; else sum -= x;")),
    row("nesting", 10_000, NONE, ["", "if (i == #) sum += x; else", ";"])
        .with_flags(&["--max-control-flow-nesting-depth", "1000000"]),
    row("functions", 4000, each("float f#(float a) { return a + x; }"), each("sum += f#(sum);")),
    row(
        "blocks of memory",
        3000,
        each("layout(binding = 0) buffer B# { vec3 a#; mat3 b#[2]; };"),
        each("sum += a#.x;"),
    ),
];

#[derive(Clone, Copy, PartialEq, Eq)]
enum Work {
    Compile,
    Check,
    Optimise,
    Validate,
}

struct Cost {
    time: Duration,
    kilobytes: f64,
}

pub fn scale() -> Result<()> {
    let programs = crate::release_programs("glissa-cli")?;
    let scratch = tempfile::tempdir()?;
    let mut is_linear = true;
    for (title, work, dimensions) in [
        ("Compiling", Work::Compile, DIMENSIONS),
        ("Checking", Work::Check, OPTIMISED),
        ("Optimising", Work::Optimise, OPTIMISED),
        ("Validating", Work::Validate, VALIDATED),
    ] {
        println!("\n| {title} ten times the | From | Time | Memory |\n| --- | --- | --- | --- |");
        for dimension in dimensions {
            let small = cost(&programs, scratch.path(), work, dimension, dimension.count)?;
            let large = cost(&programs, scratch.path(), work, dimension, dimension.count * 10)?;
            let time = large.time.div_duration_f64(small.time);
            let memory = large.kilobytes / small.kilobytes;
            println!("| {} | {} | {time:.1}× | {memory:.1}× |", dimension.name, dimension.count);
            is_linear &= time.max(memory) <= BOUND;
        }
    }
    if is_linear { Ok(()) } else { Err(format!("something grew more than {BOUND} times").into()) }
}

fn repeat([before, line, after]: Repeated, count: usize) -> String {
    let lines = (0..count).map(|number| line.replace('#', &number.to_string()).replace('%', "#") + "\n");
    format!("{before}\n{}{after}\n", lines.collect::<String>())
}

/// Writes `shader.frag`, and the files that it includes.
fn write_shader(folder: &Path, dimension: &Dimension, count: usize) -> Result<()> {
    let shader = format!(
        "#version 450
         #extension GL_GOOGLE_include_directive : require
         #extension GL_EXT_control_flow_attributes : require
         layout(location = 0) in float x;
         layout(location = 1) flat in int i;
         layout(location = 0) out float sum;
         {} void main() {{ {} }}",
        repeat(dimension.global, count),
        repeat(dimension.statement, count),
    );
    if dimension.name == "includes" {
        for number in 0..count {
            std::fs::write(folder.join(format!("part{number}.glsl")), format!("const float c{number} = 1.0;\n"))?;
        }
    }
    Ok(std::fs::write(folder.join("shader.frag"), shader)?)
}

/// The command that is measured. For work on a module, this compiles the shader first.
fn timed_command(programs: &Path, folder: &Path, work: Work, dimension: &Dimension) -> Result<Command> {
    let mut command = Command::new("time");
    command.args(["--quiet", "--format=%M", "--output=peak"]);
    let compiler = programs.join("glissa");
    let flags = ["-V", "--quiet", "shader.frag"];
    match work {
        Work::Compile => command.arg(compiler).args(flags).args(dimension.flags),
        Work::Check => command.arg(compiler).args(flags).arg("-Wall"),
        Work::Optimise => {
            Command::new(compiler).args(flags).current_dir(folder).status()?;
            command.arg(programs.join("glissa-opt")).args(["-O", "frag.spv", "-o", "optimised.spv"])
        }
        Work::Validate => {
            Command::new(compiler).args(flags).arg("-w").current_dir(folder).status()?;
            command
                .arg(programs.join("glissa-val"))
                .args(["--target-env", "vulkan1.0", "frag.spv"])
                .args(dimension.flags)
        }
    };
    command.current_dir(folder).stdout(Stdio::null()).stderr(Stdio::null());
    Ok(command)
}

/// The shortest of several runs, since noise only adds.
fn cost(programs: &Path, folder: &Path, work: Work, dimension: &Dimension, count: usize) -> Result<Cost> {
    write_shader(folder, dimension, count)?;
    let mut command = timed_command(programs, folder, work, dimension)?;
    let must_succeed = dimension.name != "errors reported";
    let mut time = Duration::MAX;
    for _ in 0..RUNS {
        let start = Instant::now();
        let status = command.status().map_err(|error| format!("GNU time measures the memory: {error}"))?;
        time = time.min(start.elapsed());
        if status.success() != must_succeed {
            return Err(format!("the shader of {count} {} ended with {status}", dimension.name).into());
        }
    }
    Ok(Cost { time, kilobytes: std::fs::read_to_string(folder.join("peak"))?.trim().parse()? })
}
