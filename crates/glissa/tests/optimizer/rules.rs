//! Rewrites of single instructions: an expression, and what is left of it.

use expect_test::{Expect, expect};

use super::{code, optimized};

/// Each line is a type and an expression. `zero`, `one` and the like are variables, so the compiler folds nothing.
fn check(table: &str, expected: Expect) {
    let row = |line: &str| {
        let (ty, expression) = line.trim().split_once(' ').unwrap();
        let (stored, expression) =
            if ty == "bool" { ("int", format!("({expression}) ? 7 : 9")) } else { (ty, expression.into()) };
        let text = format!(
            "layout(binding = 1) buffer Result {{ {stored} r; }} result;
             struct Pair {{ float a; vec2 b; }};
             void main() {{
                 int zero = 0, one = 1, seven = 7; float none = 0.0, unit = 1.0, three = 3.0;
                 bool yes = true, no = false, p = i < j, q = x < y; vec4 t = v; mat2 m = mat2(v.xy, w.zw);
                 result.r = {expression};
             }}"
        );
        let code = code(&optimized(&text));
        let code = code.trim_start_matches("function main\nL0: ").trim_end_matches(") Return\n");
        format!("{}  =>  {}\n", line.trim().split_once(' ').unwrap().1, code.replace("Store(result.0 ", ""))
    };
    expected.assert_eq(&table.lines().map(row).collect::<String>());
}

#[test]
fn constants() {
    check(
        "int (seven * seven - one) / (seven - one) % 5 << 4 | ~seven & 12 ^ -one >> 1
         uint uint(-seven) >> 28
         ivec4 ivec4(abs(-seven), sign(-seven), min(seven, -one), clamp(seven, zero, one))
         ivec4 ivec4(findLSB(seven + one), findMSB(uint(seven)), bitCount(seven), bitfieldReverse(one))
         uint bitfieldExtract(uint(seven), one, seven)
         int64_t int64_t(-seven) * 4294967296l
         vec4 vec4(unit / three, sqrt(three), floor(-unit / three), step(unit, three))
         vec2 vec2(float(seven), max(unit, three)) * three
         int int(-three * 1.5)
         float16_t float16_t(three) * float16_t(unit / 4.0)
         bool all(lessThan(vec2(none, unit), vec2(three)))",
        expect![[r#"
            (seven * seven - one) / (seven - one) % 5 << 4 | ~seven & 12 ^ -one >> 1  =>  -9
            uint(-seven) >> 28  =>  15
            ivec4(abs(-seven), sign(-seven), min(seven, -one), clamp(seven, zero, one))  =>  {7 -1 -1 1}
            ivec4(findLSB(seven + one), findMSB(uint(seven)), bitCount(seven), bitfieldReverse(one))  =>  {3 2 3 -2147483648}
            bitfieldExtract(uint(seven), one, seven)  =>  3
            int64_t(-seven) * 4294967296l  =>  -30064771072
            vec4(unit / three, sqrt(three), floor(-unit / three), step(unit, three))  =>  {0.333333343 1.73205078 -1 1}
            vec2(float(seven), max(unit, three)) * three  =>  {21 9}
            int(-three * 1.5)  =>  -4
            float16_t(three) * float16_t(unit / 4.0)  =>  0x1.8p-1
            all(lessThan(vec2(none, unit), vec2(three)))  =>  7
        "#]],
    );
}

#[test]
fn what_is_undefined_or_up_to_the_device_is_not_folded() {
    check(
        "int seven / zero
         int -seven % 4
         int one << seven * 5
         int int(three * 1e20)
         float unit / none
         float unit * 1e-30 * 1e-10
         float sin(three)
         float min(none, -none)
         float16_t float16_t(unit / three)",
        expect![[r#"
            seven / zero  =>  11=Variable(0) SDiv(7 Load(11))
            -seven % 4  =>  SMod(-7 4)
            one << seven * 5  =>  11=Variable(35) ShiftLeftLogical(1 Load(11))
            int(three * 1e20)  =>  ConvertFToS(3.00000006e+20)
            unit / none  =>  FDiv(1 0)
            unit * 1e-30 * 1e-10  =>  FMul(1e-30 1.00000001e-10)
            sin(three)  =>  Sin(3)
            min(none, -none)  =>  FMin(0 -0)
            float16_t(unit / three)  =>  FConvert(0.333333343)
        "#]],
    );
}

#[test]
fn integers() {
    check(
        "int (i + zero - zero) * one / one | zero ^ zero
         int i << zero >> zero & -one
         ivec4 ivec4(i * zero, i & zero, i % one, zero << j)
         ivec4 ivec4(i - i, i ^ i, i | -one, seven)
         int (i | i) & i
         int zero - i
         int -(-(~(~i)))
         int i + j - j
         int i - j + j
         int j + (i - j)
         int i + -j
         int i - -j
         int i + one + seven - 2
         int seven * i * 3
         int (i | one | 2) & seven & 6 ^ one ^ 3
         uint u / 2u / 3u >> 1 >> 2
         int i << 20 << 20
         int int(uint(i))
         int int(int64_t(i))
         int int(int16_t(i))
         int max(i, i)
         ivec4 ivec4(i == i, i < i, u < uint(zero), u >= uint(zero))
         bool bool(int(p))",
        expect![[r#"
            (i + zero - zero) * one / one | zero ^ zero  =>  i
            i << zero >> zero & -one  =>  i
            ivec4(i * zero, i & zero, i % one, zero << j)  =>  {0 0 0 0}
            ivec4(i - i, i ^ i, i | -one, seven)  =>  {0 0 -1 7}
            (i | i) & i  =>  i
            zero - i  =>  SNegate(i)
            -(-(~(~i)))  =>  i
            i + j - j  =>  i
            i - j + j  =>  i
            j + (i - j)  =>  i
            i + -j  =>  ISub(i j)
            i - -j  =>  IAdd(i j)
            i + one + seven - 2  =>  IAdd(i 6)
            seven * i * 3  =>  IMul(i 21)
            (i | one | 2) & seven & 6 ^ one ^ 3  =>  BitwiseXor(BitwiseAnd(BitwiseOr(i 3) 6) 2)
            u / 2u / 3u >> 1 >> 2  =>  ShiftRightLogical(UDiv(u 6) 3)
            i << 20 << 20  =>  ShiftLeftLogical(ShiftLeftLogical(i 20) 20)
            int(uint(i))  =>  i
            int(int64_t(i))  =>  i
            int(int16_t(i))  =>  SConvert(SConvert(i))
            max(i, i)  =>  i
            ivec4(i == i, i < i, u < uint(zero), u >= uint(zero))  =>  {1 0 0 1}
            bool(int(p))  =>  Select(SLessThan(i j) 7 9)
        "#]],
    );
}

#[test]
fn floats() {
    check(
        "float x * unit / unit - none + -none
         vec4 v * unit
         float x * -unit
         float -(-x)
         float x + -y
         float -x + y
         float x - -y
         float -x * -y
         float -x * three
         float float(double(x))",
        expect![[r#"
            x * unit / unit - none + -none  =>  x
            v * unit  =>  v
            x * -unit  =>  FNegate(x)
            -(-x)  =>  x
            x + -y  =>  FSub(x y)
            -x + y  =>  FSub(y x)
            x - -y  =>  FAdd(x y)
            -x * -y  =>  FMul(x y)
            -x * three  =>  FMul(x -3)
            float(double(x))  =>  x
        "#]],
    );
}

#[test]
fn floats_keep_their_values() {
    check(
        "float x * none
         float x + none
         float x - x
         float x + unit + three
         float x * three * three
         float x / three
         float x * y + three
         float float(float16_t(x))
         bool x == x
         bool !(x < y)",
        expect![[r#"
            x * none  =>  FMul(x 0)
            x + none  =>  FAdd(x 0)
            x - x  =>  FSub(x x)
            x + unit + three  =>  FAdd(FAdd(x 1) 3)
            x * three * three  =>  FMul(FMul(x 3) 3)
            x / three  =>  FDiv(x 3)
            x * y + three  =>  FAdd(FMul(x y) 3)
            float(float16_t(x))  =>  FConvert(FConvert(x))
            x == x  =>  Select(FOrdEqual(x x) 7 9)
            !(x < y)  =>  Select(FOrdLessThan(x y) 9 7)
        "#]],
    );
}

#[test]
fn booleans() {
    check(
        "bool p && yes || no
         bool (p && no) == (q || yes)
         bool (p == yes) != no
         bool (p != yes) && (q == no)
         bool (p && p) ^^ (p != p)
         bool !(!q)
         bool !(x == y) && !(u > 3u)
         bool p ? q : no
         bool p ? yes : q
         bool (q ? no : yes) && p
         bool i >= j || x * y < x
         bool p ? i >= j : q
         int yes ? i : j
         int p ? i : i
         int !q ? i : j
         int p ? (p ? i : j) : (p ? seven : one)",
        expect![[r#"
            p && yes || no  =>  Select(SLessThan(i j) 7 9)
            (p && no) == (q || yes)  =>  9
            (p == yes) != no  =>  Select(SLessThan(i j) 7 9)
            (p != yes) && (q == no)  =>  Select(LogicalAnd(SGreaterThanEqual(i j) LogicalNot(FOrdLessThan(x y))) 7 9)
            (p && p) ^^ (p != p)  =>  Select(SLessThan(i j) 7 9)
            !(!q)  =>  Select(FOrdLessThan(x y) 7 9)
            !(x == y) && !(u > 3u)  =>  Select(LogicalAnd(FUnordNotEqual(x y) ULessThanEqual(u 3)) 7 9)
            p ? q : no  =>  Select(LogicalAnd(SLessThan(i j) FOrdLessThan(x y)) 7 9)
            p ? yes : q  =>  Select(LogicalOr(SLessThan(i j) FOrdLessThan(x y)) 7 9)
            (q ? no : yes) && p  =>  Select(LogicalAnd(LogicalNot(FOrdLessThan(x y)) SLessThan(i j)) 7 9)
            i >= j || x * y < x  =>  Select(LogicalOr(SGreaterThanEqual(i j) FOrdLessThan(FMul(x y) x)) 7 9)
            p ? i >= j : q  =>  Select(LogicalAnd(SGreaterThanEqual(i j) FOrdLessThan(x y)) 7 9)
            yes ? i : j  =>  i
            p ? i : i  =>  i
            !q ? i : j  =>  Select(FOrdLessThan(x y) j i)
            p ? (p ? i : j) : (p ? seven : one)  =>  Select(SLessThan(i j) i 1)
        "#]],
    );
}

#[test]
fn vectors() {
    check(
        "vec4 vec4(v.x, v.y, v.z, v.w)
         vec4 vec4(v.zy, w.xx).wzyx
         vec4 vec4(v.x, unit, v.z, none)
         vec4 vec4(normalize(v.xyz), x)
         float vec4(x, y, v.zw).z
         float t[one]
         vec4 (t[one] = x, t)
         vec4 (t[i] = x, t)
         vec4 (t.zx = w.xy, t)
         vec4 (t.y = t.y, t)
         vec4 (t.x = x, t.y = y, t.z = unit, t.w = x, t)
         vec4 (t.x = x, t.x = y, t)
         vec2 (t.w = sin(x), (t * w).xy)",
        expect![[r#"
            vec4(v.x, v.y, v.z, v.w)  =>  v
            vec4(v.zy, w.xx).wzyx  =>  VectorShuffle(w v 0 0 5 6)
            vec4(v.x, unit, v.z, none)  =>  VectorShuffle(v {1 1 1 0} 0 5 2 7)
            vec4(normalize(v.xyz), x)  =>  Construct(Normalize(VectorShuffle(v v 0 1 2)) x)
            vec4(x, y, v.zw).z  =>  Extract(v 2)
            t[one]  =>  Extract(v 1)
            (t[one] = x, t)  =>  Insert(x v 1)
            (t[i] = x, t)  =>  VectorInsertDynamic(v x i)
            (t.zx = w.xy, t)  =>  VectorShuffle(w v 1 5 0 7)
            (t.y = t.y, t)  =>  v
            (t.x = x, t.y = y, t.z = unit, t.w = x, t)  =>  Construct(x y 1 x)
            (t.x = x, t.x = y, t)  =>  Insert(y v 0)
            (t.w = sin(x), (t * w).xy)  =>  t0=FMul(v w) VectorShuffle(t0 t0 0 1)
        "#]],
    );
}

#[test]
fn other_composites() {
    check(
        "float Pair(x, v.zw).b.y
         float float[](x, y, unit)[one]
         vec2 (m[0].y = x, m)[0]
         vec2 (m = inverse(m), m[1] = w.xy, m[0])
         mat2 (m = inverse(m), mat2(m[0], m[1]))
         mat2 (m = inverse(m), m[1] = m[1], m)",
        expect![[r#"
            Pair(x, v.zw).b.y  =>  Extract(v 3)
            float[](x, y, unit)[one]  =>  y
            (m[0].y = x, m)[0]  =>  Insert(x VectorShuffle(v v 0 1) 1)
            (m = inverse(m), m[1] = w.xy, m[0])  =>  Extract(MatrixInverse(Construct(VectorShuffle(v v 0 1) VectorShuffle(w w 2 3))) 0)
            (m = inverse(m), mat2(m[0], m[1]))  =>  MatrixInverse(Construct(VectorShuffle(v v 0 1) VectorShuffle(w w 2 3)))
            (m = inverse(m), m[1] = m[1], m)  =>  MatrixInverse(Construct(VectorShuffle(v v 0 1) VectorShuffle(w w 2 3)))
        "#]],
    );
}
