// A program that gives its shaders to an OpenGL or WebGL driver, after pasting in their includes.
//@ rules: driver
//@ version: 460 compatibility
//@ bare includes: .glsl
