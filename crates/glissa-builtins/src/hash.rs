// The hash of a function's name. The build script includes this file too.

/// FNV-1a, without its lowest bits, which are the least mixed.
pub(crate) fn hash(name: &str) -> usize {
    let mixed = name.bytes().fold(0x811c_9dc5_u32, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193));
    (mixed >> 8) as usize
}
