// Counts a compute pass that has run to its end. The host compares the count with its own, to notice a pass that the
// driver has killed.
@group(1) @binding(1) var<storage, read_write> finished_passes: u32;

@compute @workgroup_size(1)
fn stamp() {
    finished_passes++;
}
