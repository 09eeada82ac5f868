struct Numbers {
    n: vec4f,
}

struct Block {
    most: atomic<i32>,
    turns: atomic<u32>,
}

struct Results {
    o: array<f32, 8>,
    counters: array<atomic<u32>, 2>,
}

struct Input {
    @builtin(local_invocation_index) local_invocation_index: u32,
}

@group(0) @binding(1) var<uniform> numbers: Numbers;
@group(0) @binding(0) var<storage, read_write> results: Results;

var<private> gl_LocalInvocationIndex: u32;
var<workgroup> sums: array<f32, 8>;
var<workgroup> state: Block;

fn reduce(width: u32) {
    for (var step_ = width / 2u; step_ > 0u; step_ /= 2u) {
        if gl_LocalInvocationIndex < step_ {
            sums[gl_LocalInvocationIndex] += sums[gl_LocalInvocationIndex + step_];
        }
        workgroupBarrier();
    }
}

fn main_body(gl_WorkGroupID: vec3u) {
    let id = gl_LocalInvocationIndex;
    if f32(gl_WorkGroupID.x) > numbers.n.y {
        return;
    }
    if id == 0u {
        atomicStore(&state.most, 0);
        atomicStore(&state.turns, 0u);
        let t = vec2u(0u, 4u);
        atomicStore(&results.counters[0], t.x);
        atomicStore(&results.counters[1], t.y);
    }
    sums[id] = f32(id);
    workgroupBarrier();
    storageBarrier();
    atomicMax(&state.most, i32(id));
    atomicAdd(&state.turns, 1u);
    let t_1 = &results.counters[1];
    let t_2 = 4u;
    let t_3 = 5u;
    var old = t_2;
    loop {
        let t_4 = atomicCompareExchangeWeak(t_1, t_2, t_3);
        old = t_4.old_value;
        if t_4.exchanged || old != t_2 {
            break;
        }
    }
    atomicAdd(&results.counters[0], id);
    reduce(u32(numbers.n.z * 4.0));
    workgroupBarrier();
    storageBarrier();
    textureBarrier();
    if id == 0u {
        results.o[0] = sums[0];
        results.o[1] = f32(atomicLoad(&state.turns));
        results.o[2] = f32(atomicLoad(&state.most));
        results.o[3] = f32(atomicLoad(&results.counters[1]));
        results.o[4] = f32(atomicLoad(&results.counters[0]));
    }
}

@compute @workgroup_size(8u, 1u, 1u)
fn main(@builtin(workgroup_id) gl_WorkGroupID: vec3u, input: Input) {
    gl_LocalInvocationIndex = input.local_invocation_index;
    main_body(gl_WorkGroupID);
}
