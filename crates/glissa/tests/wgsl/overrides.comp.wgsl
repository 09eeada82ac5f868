@id(0) override constant_0: i32 = 0x7e5e7a17; // This default stands for "not set".
override LANES: i32 = select(i32(constant_0), 8, constant_0 == 0x7e5e7a17);
override local_size_x: u32 = select(u32(constant_0), 1u, constant_0 == 0x7e5e7a17);
@id(1) override ROWS: u32 = 1u;
override local_size_y: u32 = ROWS;
const TAPS: i32 = 3; // It gives an array its size.
const local_size_z: u32 = 1u; // It gives an array its size.
override tile_length = u32(LANES) * ROWS + 1u;

struct Results {
    results: array<f32>,
}

@group(0) @binding(0) var<storage, read_write> results: Results;

var<workgroup> tile: array<f32, tile_length>;
var<workgroup> counts: array<atomic<u32>, local_size_x>;

fn main_body() {
    var taps: array<f32, 3>;
    var c = 8;
    let specialized = vec3u(local_size_x, local_size_y, local_size_z);
    let specialized_1 = specialized.x;
    let specialized_2 = specialized.y;
    let specialized_3 = specialized_1 + specialized_2;
    let specialized_4 = specialized.z;
    let specialized_5 = specialized_3 + specialized_4;
    var c_1 = LANES;
    var c_2 = LANES;
    let specialized_6 = u32(c_2 + 0);
    let specialized_7 = specialized_6 * ROWS;
    let specialized_8 = specialized_7 + 1u;
    let specialized_9 = specialized_8 - 1u;
    taps[2] = 3.0;
    tile[c] = 5.0;
    atomicStore(&counts[0], 0u);
    atomicAdd(&counts[0], ROWS);
    results.results[0] = f32(specialized_5);
    results.results[1] = f32(c_1);
    results.results[2] = tile[specialized_9];
    results.results[3] = taps[2];
    results.results[4] = f32(atomicLoad(&counts[0]));
}

@compute @workgroup_size(local_size_x, local_size_y, local_size_z)
fn main() {
    main_body();
}
