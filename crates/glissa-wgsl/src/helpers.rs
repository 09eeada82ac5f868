//! The functions that WGSL lacks, written in WGSL.

use std::fmt::Write;

use glissa_spirv::enumerants::BuiltIn;

use crate::Result;
use crate::syntax::Expr;
use crate::types::{Numeric, Scalar};
use crate::writer::Writer;

#[derive(Clone, Copy)]
pub enum Helper {
    FromBits,
    FloatModulo,
    IntegerModulo,
    IsNan,
    IsInfinite,
    UnsignedHighProduct,
    SignedHighProduct,
    /// Its type is that of a column.
    Inverse,
}

impl Helper {
    /// The name, and what follows it. `$T` is the type. `$U` and `$B` are as many `u32`s and `bool`s, and `$M` is the
    /// square matrix.
    fn template(self, count: u32) -> (&'static str, &'static str) {
        match self {
            Helper::FromBits => ("from_bits", "(bits: $U) -> $T {\n    return bitcast<$T>(bits);\n}"),
            Helper::FloatModulo => ("mod", "(x: $T, y: $T) -> $T {\n    return x - y * floor(x / y);\n}"),
            Helper::IntegerModulo => ("mod", INTEGER_MODULO),
            Helper::IsNan => {
                ("isnan", "(x: $T) -> $B {\n    return (bitcast<$U>(x) & $U(0x7fffffff)) > $U(0x7f800000);\n}")
            }
            Helper::IsInfinite => {
                ("isinf", "(x: $T) -> $B {\n    return (bitcast<$U>(x) & $U(0x7fffffff)) == $U(0x7f800000);\n}")
            }
            Helper::UnsignedHighProduct => ("high_product", UNSIGNED_HIGH_PRODUCT),
            Helper::SignedHighProduct => ("high_product", SIGNED_HIGH_PRODUCT),
            Helper::Inverse if count == 2 => ("inverse", INVERSE_2),
            Helper::Inverse if count == 3 => ("inverse", INVERSE_3),
            Helper::Inverse => ("inverse", INVERSE_4),
        }
    }
}

/// The result has the sign of the divisor. WGSL's `%` gives that of the dividend.
const INTEGER_MODULO: &str = "(x: $T, y: $T) -> $T {
    let rest = x % y;
    return select(rest, rest + y, (rest != $T()) & ((rest ^ y) < $T()));
}";

/// Long multiplication, with digits of 16 bits.
const UNSIGNED_HIGH_PRODUCT: &str = "(x: $T, y: $T) -> $T {
    let half = $T(16);
    let mask = $T(0xffff);
    let first = (x >> half) * (y & mask) + (((x & mask) * (y & mask)) >> half);
    let second = (x & mask) * (y >> half) + (first & mask);
    return (x >> half) * (y >> half) + (first >> half) + (second >> half);
}";

/// The same, where the high digits keep their signs.
const SIGNED_HIGH_PRODUCT: &str = "(x: $T, y: $T) -> $T {
    let half = $U(16);
    let mask = $T(0xffff);
    let first = (x >> half) * (y & mask) + $T($U((x & mask) * (y & mask)) >> half);
    let second = (x & mask) * (y >> half) + (first & mask);
    return (x >> half) * (y >> half) + (first >> half) + (second >> half);
}";

const INVERSE_2: &str = "(m: $M) -> $M {
    return $M(m[1].y, -m[0].y, -m[1].x, m[0].x) * (1.0 / determinant(m));
}";

const INVERSE_3: &str = "(m: $M) -> $M {
    return transpose($M(cross(m[1], m[2]), cross(m[2], m[0]), cross(m[0], m[1]))) * (1.0 / determinant(m));
}";

/// The cofactors, from cross products of the columns' first three components.
const INVERSE_4: &str = "(m: $M) -> $M {
    let a = m[0].xyz;
    let b = m[1].xyz;
    let c = m[2].xyz;
    let d = m[3].xyz;
    let s = cross(a, b);
    let t = cross(c, d);
    let u = a * m[1].w - b * m[0].w;
    let v = c * m[3].w - d * m[2].w;
    let rows = $M(
        $T(cross(b, v) + t * m[1].w, -dot(b, t)),
        $T(cross(v, a) - t * m[0].w, dot(a, t)),
        $T(cross(d, u) + s * m[3].w, -dot(d, s)),
        $T(cross(u, c) - s * m[2].w, dot(c, s)),
    );
    return transpose(rows) * (1.0 / (dot(s, v) + dot(t, u)));
}";

impl Writer<'_> {
    /// Declares a helper for a type, unless that is done, and gives its name.
    pub fn helper(&mut self, helper: Helper, ty: Numeric) -> String {
        let (stem, template) = helper.template(ty.count);
        let matrix = ty.matrix_name(ty.count);
        let wanted = if let Helper::Inverse = helper { format!("{stem}_{matrix}") } else { format!("{stem}_{ty}") };
        if let Some(name) = self.helpers.get(&wanted) {
            return name.clone();
        }
        let name = self.names.global(&wanted);
        let text = template
            .replace("$T", ty.name())
            .replace("$U", ty.of(Scalar::U32).name())
            .replace("$B", ty.of(Scalar::Bool).name())
            .replace("$M", &matrix);
        self.text.helpers.extend(["fn ", &name, &text, "\n\n"]);
        self.helpers.insert(wanted, name.clone());
        name
    }

    /// Declares the variable that says whether the fragment has been discarded.
    pub fn discarded_flag(&mut self) -> Expr {
        const WANTED: &str = "discarded";
        let declare = || {
            let name = self.names.global(WANTED);
            _ = writeln!(self.text.variables, "var<private> {name}: bool;");
            name
        };
        Expr::name(self.helpers.entry(WANTED.into()).or_insert_with(declare).clone())
    }

    /// Declares a function that gives each invocation the first one's argument, in a way that WGSL knows to be uniform.
    pub fn broadcast_helper(&mut self, ty: Numeric) -> Result<String> {
        let wanted = format!("uniform_{ty}");
        if let Some(name) = self.helpers.get(&wanted) {
            return Ok(name.clone());
        }
        let index = self.builtin_input(BuiltIn::LocalInvocationIndex, "gl_LocalInvocationIndex")?;
        let [name, slot, value] = [&wanted, &format!("{wanted}_slot"), "agreed"].map(|it| self.names.global(it));
        _ = writeln!(self.text.variables, "var<workgroup> {slot}: {ty};");
        _ = writeln!(
            self.text.helpers,
            "fn {name}({value}: {ty}) -> {ty} {{
    if {index} == 0 {{
        {slot} = {value};
    }}
    return workgroupUniformLoad(&{slot});
}}
"
        );
        self.helpers.insert(wanted, name.clone());
        Ok(name)
    }
}
