struct Numbers {
    n: vec4f,
}

struct Results {
    o: array<f32>,
}

@group(0) @binding(1) var<uniform> numbers: Numbers;
@group(0) @binding(0) var<storage, read_write> results: Results;

var<private> calls: i32;

fn ladder(i: i32) -> i32 {
    var sum = 0;
    let t = i;
    switch t {
        case 0, 1, default, 3 {
            if t == 0 {
                sum++;
            }
            if t == 0 || t == 1 {
                sum += 10;
            }
            if !(t == 3) {
                sum += 100;
                if i < 2 {
                    break;
                }
            }
            sum += select(1000, 1100, i == 3);
        }
        case 4 {
            return 0;
        }
    }
    return sum;
}

fn first_above(limit: f32) -> i32 {
    var i = 0;
    loop {
        if false {
            break;
        }
        switch select(0, 1, numbers.n[i] > limit) {
            case 0 {
                continue;
            }
            default {
                return i;
            }
        }
        continuing {
            i++;
        }
    }
    return i32();
}

fn count() -> bool {
    let t = calls + 1;
    calls = t;
    return t > 0;
}

fn twice(loop_: ptr<function, f32>, let_: ptr<function, f32>) {
    *loop_ *= 2.0;
    *let_ += *loop_;
}

fn main_body() {
    calls = 0;
    for (var i = 0; i < 5; i++) {
        results.o[i] = f32(ladder(i));
    }
    results.o[5] = f32(first_above(2.5));
    let t = numbers.n.y > 0.0;
    var t_1 = t;
    if t {
        t_1 = count();
    }
    var unused = t_1;
    let t_2 = numbers.n.x > 0.0;
    var t_3 = t_2;
    if t_2 {
        t_3 = count();
    }
    let t_4 = t_3;
    var t_5 = t_4;
    if !t_4 {
        t_5 = count();
    }
    unused = t_5;
    results.o[6] = f32(calls);
    var fn_ = 0.0;
    var i_1 = 0;
    loop {
        var param = numbers.n[i_1];
        var param_1 = fn_;
        twice(&param, &param_1);
        fn_ = param_1;
        continuing {
            let t_6 = i_1 + 1;
            i_1 = t_6;
            break if !(t_6 < 4);
        }
    }
    results.o[7] = fn_;
    results.o[8] = select(0.0, 1.0, all(vec2<bool>((numbers.n.x < numbers.n.y), numbers.n.w > numbers.n.z)));
    var min_ = numbers.n.yzw;
    let t_7 = min_.xz;
    min_.z = t_7.x;
    min_.x = t_7.y;
    results.o[9] = min_.x * min_.y * min_.z;
}

@compute @workgroup_size(1u, 1u, 1u)
fn main() {
    main_body();
}
