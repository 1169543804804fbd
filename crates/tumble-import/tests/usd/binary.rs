//! Binary layers that are made here byte by byte, with faults that no writer has.

use crate::*;

fn sizes(sizes: &[usize]) -> Vec<u8> {
    sizes.iter().flat_map(|&size| (size as u64).to_le_bytes()).collect()
}

/// An LZ4 block that has only literals.
fn packed(bytes: &[u8]) -> Vec<u8> {
    let length = match bytes.len() {
        short @ ..15 => vec![(short as u8) << 4],
        long => [vec![0xf0], vec![0xff; (long - 15) / 255], vec![((long - 15) % 255) as u8]].concat(),
    };
    [&sizes(&[1 + length.len() + bytes.len()]), &[0][..], &length, bytes].concat()
}

/// Every difference takes four bytes.
fn column(values: &[i32]) -> Vec<u8> {
    let differences =
        values.iter().zip([&0].into_iter().chain(values)).flat_map(|(new, old)| (new - old).to_le_bytes());
    packed(&[vec![0; 4], vec![0xff; values.len().div_ceil(4)], differences.collect()].concat())
}

/// Where `data` lies in the file.
const DATA_AT: u64 = 88;

/// The paths are the root, and then all have the element `name`. The root's only field is `defaultPrim`.
fn layer(name: &str, elements: i32, jumps: &[i32], code: u64, data: &[u8]) -> Result<Imported, Error> {
    let (tokens, count) = (format!("{name}\0defaultPrim\0"), jumps.len());
    let paths = [column(&Vec::from_iter(0..count as i32)), column(&vec![elements; count]), column(jumps)].concat();
    let tables = [
        ("TOKENS", [sizes(&[2, tokens.len()]), packed(tokens.as_bytes())].concat()),
        ("STRINGS", sizes(&[0])),
        ("FIELDS", [sizes(&[1]), column(&[1]), packed(&code.to_le_bytes())].concat()),
        ("FIELDSETS", [sizes(&[2]), column(&[0, -1])].concat()),
        ("PATHS", [sizes(&[count, count]), paths].concat()),
        ("SPECS", [sizes(&[1]), column(&[0]), column(&[0]), column(&[7])].concat()),
    ];
    let (mut body, mut contents) = (data.to_vec(), sizes(&[tables.len()]));
    for (name, table) in tables {
        contents.extend(
            [format!("{name:\0<16}").into_bytes(), sizes(&[DATA_AT as usize + body.len(), table.len()])].concat(),
        );
        body.extend(table);
    }
    let header = [&b"PXR-USDC\0\x08\0\0\0\0\0\0"[..], &sizes(&[DATA_AT as usize + body.len()]), &[0; 64]].concat();
    load_files(&[("a.usdc", &[header, body, contents].concat())])
}

const ARRAY: u64 = 1 << 63;
const INLINE: u64 = 1 << 62;
const PACKED: u64 = 1 << 61;
const INT: u64 = 3 << 48;
const STRING: u64 = 10 << 48;
const TOKEN: u64 = 11 << 48;

#[test]
fn paths_whose_jumps_overlap_are_each_read_once() {
    layer("a", 0, &[&[-1][..], &[1; 100], &[-2]].concat(), INLINE | TOKEN, &[]).unwrap();
}

#[test]
fn an_empty_array_of_strings_is_no_fault() {
    layer("a", 0, &[-2], ARRAY | STRING, &[]).unwrap();
}

#[test]
fn a_stray_index_is_named() {
    assert_refused(layer("a", 2, &[-1, -2], INLINE | TOKEN, &[]), "table PATHS has an index that is out of range");
    assert_refused(
        layer("a", 0, &[-2], INLINE | TOKEN | 2, &[]),
        "prim \"/\": defaultPrim has an index that is out of",
    );
}

#[test]
fn a_short_layer_cannot_ask_for_much_memory() {
    let too_much = "makes it unpack to more than 256 MiB";
    assert_refused(layer(&"a".repeat(1000), 0, &[-1; 4000], INLINE | TOKEN, &[]), &format!("table PATHS {too_much}"));
    let words = [sizes(&[10_000]), vec![0; 40_000]].concat();
    assert_refused(layer(&"a".repeat(100_000), 0, &[-2], ARRAY | TOKEN | DATA_AT, &words), too_much);
    assert_refused(layer("a", 0, &[-2], ARRAY | PACKED | INT | DATA_AT, &sizes(&[1 << 30])), too_much);
    assert_refused(layer("a", 0, &[-2], ARRAY | INT | DATA_AT, &sizes(&[1 << 30])), "defaultPrim is cut short");
}
