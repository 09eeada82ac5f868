//! The forms of expressions, in lists that are separated by semicolons. In a form:
//!
//! | Sign | Stands for |
//! | --- | --- |
//! | `$T`, `$S`, `$w` | The type, its scalar type, and the bits of that |
//! | `$e`, `$s` | An expression of the type, and of the scalar type |
//! | `$x`, `$y` | An expression of the type that changes nothing, and is the same each time |
//! | `$k`, `$n` | A literal of the type, and a number below its bits |
//! | `$o` | An arithmetic operator |
//! | `$b`, `$B`, `$i`, `$f` | A `bool`, as many as the type has components, an `int` and a `float` |

pub const ANY: &str = "($b ? $e : $e); ($b ? $x : $y); ($b ? $x : $x); ($b ? $k : $k)";
pub const INTEGERS: &str = "($e + $e); ($e + $e); ($e - $e); ($e * $e); ($e & $e); ($e | $e); ($e ^ $e); (-($e)); (~$e); \
    ($e + $k); ($k - $e); ($e * $s); ($e * $k); ($e & $k); ($e / (($e & $T(7)) + $T(1))); ($e / $T($n + 1)); \
    ($e / $T(4)); (($e & $T(63)) % $T($n + 1)); ($e << $n); ($e >> $n); ($e << ($i & $w - 1)); ($e >> ($i & $w - 1)); \
    min($e, $e); max($e, $e); clamp($e, $T(1), $T(9)); mix($e, $e, $B); $T($B)";
pub const INTEGER_IDENTITIES: &str = "($e * $T(1)); ($e + $T(0)); ($e * $T(0)); ($T(0) - $e); ($e / $T(1)); ($x - $x); \
    ($x ^ $x); ($x & $x); ($x | ~$x); ($e & $T(-1)); ($e | $T(0)); ($e * $T(-1)); ($e * $T(8)); (-(-($e))); (~(~$e)); \
    (($x + $y) - $y); (($x - $y) + $y); ($x - ($x - $y)); ($y - ($x + $y)); (($x ^ $y) ^ $x); (($x & $y) | $x); \
    (($e + $k) + $k); (($e - $k) + $k); ($k - ($e + $k)); (($k - $e) - $k); (($e * $k) * $k); (($e + $k) * $k); \
    (($e & $k) & $k); (($e | $k) & $k); (($e ^ $k) ^ $k); (($e << $n) << $n); (($e >> $n) >> $n); (($e << $n) >> $n); \
    (($e >> $n) << $n); (($e >> $n) & $k); (($e * $T(4)) / $T(4)); (($e / $T(3)) / $T($n + 1)); ($x + -($y)); \
    (($x * $y) + ($y * $x)); (($x - $y) * ($y - $x)); (($x * $k) + ($x * $k)); min($x, $x); ($e << 0)";
/// Few of these are identities, and all look like one.
pub const NEAR_IDENTITIES: &str = "(($x $o $y) $o $y); (($x $o $y) $o $x); ($x $o ($x $o $y)); ($y $o ($x $o $y)); \
    (($e $o $k) $o $k); (($k $o $e) $o $k); ($k $o ($e $o $k)); ($k $o ($k $o $e)); ($e $o -($e)); (-($e) $o $k); \
    (-($e) $o $e); ($x $o $x); ($e $o $k); ($k $o $e); (($x $o $y) $o ($y $o $x))";
pub const SIGNED: &str = "abs($e); sign($e); abs(-($e)); ($e / $T(-2))";
pub const UNSIGNED: &str = "($e % $T(8)); ($e % $T(1)); ($e % ($e | $T(1)))";
/// Only the interpreter gives a negative remainder a meaning.
pub const REMAINDERS: &str = "($e % $T(4)); ($e % $T(-3)); ($e % (($e & $T(7)) + $T(1)))";
pub const WORDS: &str = "$T(bitCount($e)); $T(findLSB($e)); $T(findMSB($e)); bitfieldReverse($e); \
    bitfieldExtract($e, $n / 2, $n / 2); bitfieldInsert($e, $e, $n / 2, $n / 2)";
pub const NARROWED: &str = "$T(int8_t($e * $T(77))); $T(uint8_t($e - $T(2))); $T(uint16_t(-($e))); $T(int16_t($e)); \
    $T(int64_t($e)); $T(uint64_t(-($e)) >> 8)";
pub const GUARDED: &str = "($y > $T(0) ? $x / $y : $x); ($x >= $T(0) && $x < $T(4) ? $T(a.n[$x]) : $y); \
    ($x >= $T(0) && $x < $T($w) ? $y << $x : $y)";
pub const FLOATS: &str = "($e + $e); ($e - $e); ($e * $e); ($e * $s); ($e / $k); ($e / $e); (-($e)); abs($e); floor($e); \
    ceil($e); trunc($e); roundEven($e); fract($e); sign($e); sqrt(abs($e)); min($e, $e); max($e, $s); step($e, $e); \
    clamp($e, $S(-1), $S(2)); fma($e, $e, $e); mix($e, $e, $B); mix($e, $e, $k); mod($e, $T(2)); (($e * $e) + $e); \
    ($e * $T(1)); ($e * $T(0)); ($e * $T(-1)); ($e + $T(0)); ($e - $T(0)); ($T(0) - $e); ($e / $T(1)); ($e / $T(4)); \
    ($x - $x); ($x / $x); (($x + $y) - $y); (-(-($e))); (($e + $k) + $k); (($e * $k) * $k); (-($x) * -($y)); \
    ($x + -($y)); (-($x - $y)); abs(-($e)); $T(dot($e, $e)); $T(dot($e, $k)); $T($B); $T(sin($f)); \
    max($x, $x); min($x, $x); $T(isnan($e)); $T(isinf($e / $k))";
pub const EXACT_FLOATS: &str = "clamp($e + $e, -99.0, 99.0); clamp($e - $e, -99.0, 99.0); clamp($e * $s, -99.0, 99.0); \
    floor($e * 0.5); (-($e)); abs($e); min($e, $e); max($e, $e); step($e, $e); mix($e, $e, $B); ($e * 1.0); \
    ($e + 0.0); ($x - $x); clamp($T(dot($e, $e)), -99.0, 99.0); $T($B)";
pub const BOOLS: &str = "($e && $e); ($e && $e); ($e || $e); ($e || $e); ($e ^^ $e); (!$e); (!(!$e)); ($e == $e); \
    ($x && !$x); ($x || ($x && $y)); ($e && true); ($e || true); (false && $e); ($e == false); ($e != true); \
    ($e ? true : false); ($e ? false : $e); ($e ? $e : true); (!($e && $e)); (($i & 1) == 0); (($i & 2) != 0)";
/// Most other conditions go the same way in every run.
pub const EVEN_ODDS: &str = "(($e + i[$n & 3]) & 1) == 0; (($e ^ j[$n & 3]) & 2) != 0; ($e & 3) < i[$n & 3]; \
    u[$n & 3] < 3u && ($e & 4) == 0; j[$n & 3] > 2 || $b; (($e + id) & 1) == 0; id > j[$n & 3] - 2";
pub const BOOL_VECTORS: &str = "not($e); equal($e, $e); mix($e, $e, $e); $T($s)";
pub const COMPARISONS: &str = "($e < $e); ($e <= $e); ($e > $e); ($e >= $e); ($e == $e); ($e != $e); ($e < $k); \
    ($k < $e); ($e >= $T(0)); ($e > $T(1)); ($x == $x); ($x < $x); ($x <= $x); (!($e < $e)); (!($e >= $e)); \
    ($x + $T(1) > $x); ($e + $k == $k); ($e + $k < $k); ($x < $y || $x >= $y); (($b ? $k : $k) == $k); bool($e)";
pub const VECTOR_COMPARISONS: &str = "lessThan($e, $e); greaterThanEqual($e, $k); equal($e, $e); notEqual($x, $x)";
pub const MATRICES: &str =
    "($e + $e); ($e - $e); ($e * $f); (-($e)); matrixCompMult($e, $e); transpose(transpose($e)); $T($f)";
pub const INT_EFFECTS: &str = "atomicAdd(a.n[$i & 3], $e); atomicMax(b.n[1], $e); atomicExchange(a.n[0], $e)";
pub const INT_NEIGHBOURS: &str =
    "subgroupAdd($e); subgroupMax(i.x); int(subgroupElect()); imageLoad(picture, ivec2($e & 1)).x";
pub const FLOAT_NEIGHBOURS: &str = "look(maps[$n & 1], vec2($e)).x; texture(maps[0], f.xy).y; subgroupAdd($e); \
    textureLod(maps[nonuniformEXT($i & 1)], vec2($e), 0.0).z; look(maps[nonuniformEXT(j.x & 1)], f.zw).x; \
    apart(plain, filtering, $e); texture(sampler2D(plain, filtering), vec2(folded($x))).x";
pub const DERIVATIVES: &str = "dFdx($e); fwidth($T(f.x)); $T(dFdy(place.x))";
