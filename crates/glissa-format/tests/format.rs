//! Texts and their formatted forms. Each is also checked to keep its tokens, and to stay as it is in a second run.

use expect_test::{Expect, expect};
use glissa_format::{Indentation, format};
use glissa_preprocess::raw;

fn formatted(text: &[u8], indentation: Indentation) -> Vec<u8> {
    let once = format(text, indentation);
    let tokens = |text| raw::tokens(text).map(|it| (it.role, it.text.trim_ascii_end())).collect::<Vec<_>>();
    assert_eq!(tokens(text), tokens(&once), "{}", text.escape_ascii());
    let twice = format(&once, indentation);
    assert_eq!(once.escape_ascii().to_string(), twice.escape_ascii().to_string(), "{}", text.escape_ascii());
    once
}

fn check(text: &str, expected: Expect) {
    expected.assert_eq(str::from_utf8(&formatted(text.as_bytes(), Indentation::Spaces(4))).unwrap());
}

#[test]
fn operators_and_brackets() {
    check(
        "layout (location=0)out vec4  c ;
        coopmat < float , gl_ScopeSubgroup,16,16,gl_MatrixUseA > m;
        float w[2]={1.,2.},v [ 2 ]={ 1.,2. };
        float f(float a){return-a*- -a+( a<1.?a++ :--a)/w [0].x;}
        void g(){[[unroll]]for(;;)if(!b)++i;else(i)--;}",
        expect![[r#"
            layout(location = 0) out vec4 c;
            coopmat<float, gl_ScopeSubgroup, 16, 16, gl_MatrixUseA> m;
            float w[2] = {1., 2.}, v[2] = { 1., 2. };
            float f(float a) { return -a * - -a + (a < 1. ? a++ : --a) / w[0].x; }
            void g() { [[unroll]] for (;;) if (!b) ++i; else (i)--; }
        "#]],
    );
}

#[test]
fn bodies_without_braces_and_labels() {
    check(
        "void f()\n{\nif(a)\nfor(;;)\nif(b)\nx();\nelse\ny();\nelse if(c){ z(); z();\n}else\n{\ndo\nx();\nwhile(a);}
        switch(i){\ncase 0: x(); break;\n// Why.\ncase a?1:2:\nx(); break;\ndefault:{\nbreak;}\n}\n}",
        expect![[r#"
            void f()
            {
                if (a)
                    for (;;)
                        if (b)
                            x();
                        else
                            y();
                else if (c) {
                    z();
                    z();
                } else
                {
                    do
                        x();
                    while (a);
                }
                switch (i) {
                    case 0: x(); break;
                    // Why.
                    case a ? 1 : 2:
                        x();
                        break;
                    default: {
                        break;
                    }
                }
            }
        "#]],
    );
}

#[test]
fn continued_lines() {
    check(
        "layout(binding=0)\nuniform U{\nint a;}u;\nvoid f(int a,\nint b){\nx=a+\nb;\nif(a&&\nb){
        x=mix(g(\na,\nb\n),c);\n}\nCHECK(x)\nint m[]={\n1,\n2};\n}",
        expect![[r#"
            layout(binding = 0)
            uniform U {
                int a;
            } u;
            void f(int a,
                   int b) {
                x = a +
                    b;
                if (a &&
                    b) {
                    x = mix(g(
                        a,
                        b
                    ), c);
                }
                CHECK(x)
                int m[] = {
                    1,
                    2};
            }
        "#]],
    );
}

#[test]
fn each_group_of_a_conditional_starts_alike() {
    check(
        "#define  F( x ) \\\n   x+1  \n#if A\nvoid f(int a){\n  #else\nvoid f(){\n#endif\nx=1;\n}\nint y;",
        expect![[r#"
            #define  F( x ) \
               x+1
            #if A
            void f(int a) {
              #else
            void f() {
            #endif
                x = 1;
            }
            int y;
        "#]],
    );
}

#[test]
fn comments_stay() {
    check(
        "\n\nvoid f(){// a  \n\n\n\nx=1;     // b\n         // c\n// d\n  /* e\n   */\ng(/*f*/1);
        // clang-format off\n  m=mat2( 1, 0,\n         -1, 1);\n// clang-format on\nx=1;\n// g\n}",
        expect![[r#"
            void f() { // a

                x = 1;     // b
                           // c
                // d
              /* e
               */
                g(/*f*/1);
                // clang-format off
              m=mat2( 1, 0,
                     -1, 1);
            // clang-format on
                x = 1;
                // g
            }
        "#]],
    );
}

#[test]
fn errors_disturb_only_their_statement() {
    check(
        "void f(){\nx=g(1;\nif(a{\ny=${size}+1);\n}\n}\n}\nint z;",
        expect![[r#"
            void f() {
                x = g(1;
                if (a {
                    y =${size} + 1);
                }
            }
            }
            int z;
        "#]],
    );
}

#[test]
fn a_long_block_is_unfolded_unless_lines_count() {
    let body = "total+=weight;".repeat(8);
    let lines = |text: String| formatted(text.as_bytes(), Indentation::Tab).split(|&byte| byte == b'\n').count();
    assert_eq!(lines(format!("void f(){{{body}}}")), 11);
    assert_eq!(lines(format!("void f(){{{body}}}\n\n\n\nint n=__LINE__;")), 6);
}

#[test]
fn the_file_keeps_its_mark_line_ends_and_indentation() {
    let text = b"\xef\xbb\xbfvoid f(){ // \xe9\r\n\tg(a,\r\nb);x;}";
    assert_eq!(Indentation::of(text), Indentation::Tab);
    assert_eq!(
        formatted(text, Indentation::Tab),
        b"\xef\xbb\xbfvoid f() { // \xe9\r\n\tg(a,\r\n\t  b);\r\n\tx;\r\n}\r\n"
    );
    assert_eq!(Indentation::of(b"void f() { g(); }\nvoid g()\n{\n  x;\n}"), Indentation::Spaces(2));
}

#[test]
fn deep_nesting_does_not_swell_the_text() {
    for opening in ["{\n", "(a\n", "if (a)\n", "#if A\n", "if (a) "] {
        let text = opening.repeat(20_000);
        assert!(formatted(text.as_bytes(), Indentation::Spaces(4)).len() < text.len() + 20_000);
    }
}

#[test]
fn random_tokens_are_kept_and_settle() {
    let words: Vec<_> =
        "{ } { } ( ) [ ] ; ; , : ? . < > - -- + / * = a b 1 1. e if else do while case vector $ \\ \" # \
                         //c /*c*/ /* #if #else #endif"
            .split(' ')
            .chain([" ", " ", " ", "\n", "\n", "\n", "\t"])
            .collect();
    let mut state = 1u64;
    let mut next = || {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        words[(state >> 33) as usize % words.len()]
    };
    for _ in 0..20_000 {
        let text: String = (0..24).map(|_| next()).collect();
        formatted(text.as_bytes(), Indentation::Spaces(2));
    }
}
