// A transition from one picture to another, by the specification of gl-transitions.
//@ rules: driver
//@ version: 100 es
//@ stages: frag
//@ known by lacking: getFromColor getToColor
//@ before
precision highp float;
// Goes from 0 to 1 in the course of the transition.
uniform float progress;
// The width of the picture, divided by its height.
uniform float ratio;
uniform sampler2D transition_from;
uniform sampler2D transition_to;
// The colour of the picture that goes.
vec4 getFromColor(vec2 uv) { return texture2D(transition_from, uv); }
// The colour of the picture that comes.
vec4 getToColor(vec2 uv) { return texture2D(transition_to, uv); }
//@ after: transition
varying vec2 transition_uv;
void main() { gl_FragColor = transition(transition_uv); }
