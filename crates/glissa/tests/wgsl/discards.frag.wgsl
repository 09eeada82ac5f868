diagnostic(off, derivative_uniformity);

struct Input {
    @location(0) steps: vec2f,
}

struct Output {
    @location(0) color: vec4f,
}

var<private> discarded: bool;
var<private> color: vec4f;
var<private> steps: vec2f;

fn clip(margin: f32) {
    if margin <= 0.0 {
        discarded = true;
        discard;
    }
}

fn march(stride: f32) {
    for (var t = 0.0; t < 1.0; t += stride) {
        if discarded {
            break;
        }
        color.y += t;
    }
}

fn main_body() {
    color = vec4f(0.0);
    for (var before = 0.0; before < steps.y; before += 1.0) {
        color.w += 1.0;
    }
    var left = steps.y;
    loop {
        if discarded {
            break;
        }
        clip(left);
        if fract(left) < 0.25 {
            break;
        }
        continuing {
            left -= 1.0;
        }
    }
    if steps.x <= 0.0 {
        discarded = true;
        discard;
    }
    march(steps.x);
    for (var i = 0; i < 4; i++) {
        color.z += dpdx(color.y);
    }
}

@fragment
fn main(input: Input) -> Output {
    steps = input.steps;
    main_body();
    return Output(color);
}
