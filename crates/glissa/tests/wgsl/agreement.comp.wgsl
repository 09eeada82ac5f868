struct Results {
    results: array<f32, 4>,
    rounds: u32,
}

struct Input {
    @builtin(local_invocation_index) gl_LocalInvocationIndex: u32,
    @builtin(local_invocation_id) local_invocation_id: vec3u,
}

@group(0) @binding(0) var<storage, read_write> results: Results;

var<private> gl_LocalInvocationIndex: u32;
var<workgroup> uniform_bool_slot: bool;
var<workgroup> total: atomic<u32>;
var<private> limit: u32;
var<private> gl_LocalInvocationID: vec3u;
var<workgroup> left: u32;
var<workgroup> uniform_u32_slot: u32;

fn uniform_bool(agreed: bool) -> bool {
    if gl_LocalInvocationIndex == 0 {
        uniform_bool_slot = agreed;
    }
    return workgroupUniformLoad(&uniform_bool_slot);
}

fn uniform_u32(agreed_1: u32) -> u32 {
    if gl_LocalInvocationIndex == 0 {
        uniform_u32_slot = agreed_1;
    }
    return workgroupUniformLoad(&uniform_u32_slot);
}

fn repeat(times: u32) {
    for (var i = 0u; uniform_bool(i < times); i++) {
        atomicAdd(&total, 1u);
        workgroupBarrier();
    }
}

fn main_body(gl_NumWorkGroups: vec3u) {
    limit = gl_NumWorkGroups.x + 1u;
    let own = gl_LocalInvocationID.x;
    if own == 3u {
        atomicStore(&total, 0u);
        left = 2u;
        results.rounds = 2u;
    }
    workgroupBarrier();
    storageBarrier();
    atomicAdd(&total, own);
    workgroupBarrier();
    if uniform_bool(atomicLoad(&total) == 0u) {
        return;
    }
    results.results[0] = f32(atomicLoad(&total));
    switch uniform_u32(atomicLoad(&total)) {
        case 6u {
            workgroupBarrier();
            results.results[1] = 4.0;
        }
        default {
            results.results[1] = 5.0;
        }
    }
    repeat(results.rounds);
    results.results[2] = f32(atomicLoad(&total));
    var steps = 0u;
    loop {
        workgroupBarrier();
        if own == 0u {
            left--;
        }
        steps++;
        workgroupBarrier();
        continuing {
            break if !uniform_bool(left > 0u && steps <= limit);
        }
    }
    if own == 2u {
        results.results[3] = f32(steps);
    }
}

@compute @workgroup_size(4u, 1u, 1u)
fn main(@builtin(num_workgroups) gl_NumWorkGroups: vec3u, input: Input) {
    gl_LocalInvocationIndex = input.gl_LocalInvocationIndex;
    gl_LocalInvocationID = input.local_invocation_id;
    main_body(gl_NumWorkGroups);
}
