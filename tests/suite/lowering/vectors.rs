//! The vector dialect on seeded operands, against MLIR's lowering.

use super::Cases;

/// The types of `%a`, `%b`, …, code that defines `%r`, and the type of that. Each type is a vector of `i16`.
type Row = (&'static [&'static str], &'static str, &'static str);

const SHAPES: &[Row] = &[
    (&["2x1"], "%r = vector.broadcast %a : vector<2x1xi16> to vector<2x2x4xi16>", "2x2x4"),
    (&["2x4x2"], "%r = vector.transpose %a, [1, 2, 0] : vector<2x4x2xi16> to vector<4x2x2xi16>", "4x2x2"),
    (&["4x4"], "%r = vector.shape_cast %a : vector<4x4xi16> to vector<2x8xi16>", "2x8"),
    (&["2x4", "4x4"], "%r = vector.shuffle %a, %b [5, 0, 2] : vector<2x4xi16>, vector<4x4xi16>", "3x4"),
    (&["4", "8"], "%r = vector.shuffle %a, %b [11, 0, 4, 3] : vector<4xi16>, vector<8xi16>", "4"),
    (&["2x4", "2x4"], "%r = vector.interleave %a, %b : vector<2x4xi16> -> vector<2x8xi16>", "2x8"),
    (&["2x8"], "%even, %r = vector.deinterleave %a : vector<2x8xi16> -> vector<2x4xi16>", "2x4"),
    (
        &["4x4"],
        "%r = vector.extract_strided_slice %a {offsets = [1, 2], sizes = [3, 2], strides = [1, 1]}
           : vector<4x4xi16> to vector<3x2xi16>",
        "3x2",
    ),
    (
        &["2x2", "2x2x4"],
        "%r = vector.insert_strided_slice %a, %b {offsets = [1, 0, 1], strides = [1, 1]}
           : vector<2x2xi16> into vector<2x2x4xi16>",
        "2x2x4",
    ),
    (
        &["2x2"],
        "%e:4 = vector.to_elements %a : vector<2x2xi16>
         %r = vector.from_elements %e#3, %e#0, %e#0, %e#2 : vector<4xi16>",
        "4",
    ),
    (
        &["2x4"],
        "%bytes = vector.bitcast %a : vector<2x4xi16> to vector<2x8xi8>
         %r = arith.extsi %bytes : vector<2x8xi8> to vector<2x8xi16>",
        "2x8",
    ),
];

const SUMS: &[Row] = &[
    (
        &["4", "2", "4x2"],
        "%r = vector.outerproduct %a, %b, %c {kind = #vector.kind<maxsi>} : vector<4xi16>, vector<2xi16>",
        "4x2",
    ),
    (
        &["2x4", "2x4", "2x2"],
        r#"%r = vector.contract {iterator_types = ["parallel", "parallel", "reduction"], indexing_maps = [
             affine_map<(i, j, k) -> (i, k)>, affine_map<(i, j, k) -> (j, k)>, affine_map<(i, j, k) -> (j, i)>]}
             %a, %b, %c : vector<2x4xi16>, vector<2x4xi16> into vector<2x2xi16>"#,
        "2x2",
    ),
    (
        &["4x2", "4", "2"],
        r#"%r = vector.contract {iterator_types = ["parallel", "reduction"], indexing_maps = [
             affine_map<(i, k) -> (k, i)>, affine_map<(i, k) -> (k)>, affine_map<(i, k) -> (i)>]}
             %a, %b, %c : vector<4x2xi16>, vector<4xi16> into vector<2xi16>"#,
        "2",
    ),
    (&["2x4x2", "4"], "%r = vector.multi_reduction <xor>, %a, %b [0, 2] : vector<2x4x2xi16> to vector<4xi16>", "4"),
    (
        &["2x2x4", "2x4"],
        "%r = vector.multi_reduction <minui>, %a, %b [1] : vector<2x2x4xi16> to vector<2x4xi16>",
        "2x4",
    ),
    (
        &["4x4", "4"],
        "%on = vector.constant_mask [4, 3] : vector<4x4xi1>
         %r = vector.mask %on { vector.multi_reduction <mul>, %a, %b [1] : vector<4x4xi16> to vector<4xi16> }
           : vector<4x4xi1> -> vector<4xi16>",
        "4",
    ),
];

/// These may use `%buffer`, a `memref<3x5xi16>` of different numbers, `%i` and `%j` below 3, `%pad` and `%on`.
const ACCESSES: &[&str] = &[
    "%r = vector.transfer_read %buffer[%i, %j], %pad : memref<3x5xi16>, vector<4x4xi16>",
    "%r = vector.transfer_read %buffer[%i, %j], %pad, %on {permutation_map = affine_map<(i, j) -> (j, i)>}
       : memref<3x5xi16>, vector<4x4xi16>",
    "%r = vector.transfer_read %buffer[%i, %j], %pad {permutation_map = affine_map<(i, j) -> (i, 0)>}
       : memref<3x5xi16>, vector<4x4xi16>",
    "vector.transfer_write %a, %buffer[%i, %j], %on {permutation_map = affine_map<(i, j) -> (j, i)>}
       : vector<4x4xi16>, memref<3x5xi16>
     %r = vector.transfer_read %buffer[%zero, %one], %pad : memref<3x5xi16>, vector<4x4xi16>",
    "%rows = vector.load %buffer[%one, %j] : memref<3x5xi16>, vector<2xi16>
     vector.store %rows, %buffer[%zero, %i] : memref<3x5xi16>, vector<2xi16>
     %r = vector.transfer_read %buffer[%zero, %zero], %pad : memref<3x5xi16>, vector<4x4xi16>",
    "%lanes = vector.extract %on[0] : vector<4xi1> from vector<4x4xi1>
     %row = vector.extract %a[1] : vector<4xi16> from vector<4x4xi16>
     %places = arith.constant dense<[3, 0, 4, 1]> : vector<4xi32>
     %got = vector.gather %buffer[%i, %zero] [%places], %lanes, %row
       : memref<3x5xi16>, vector<4xi32>, vector<4xi1>, vector<4xi16> into vector<4xi16>
     vector.compressstore %buffer[%j, %one], %lanes, %got : memref<3x5xi16>, vector<4xi1>, vector<4xi16>
     %spread = vector.expandload %buffer[%one, %zero], %lanes, %row
       : memref<3x5xi16>, vector<4xi1>, vector<4xi16> into vector<4xi16>
     vector.scatter %buffer[%zero, %zero] [%places], %lanes, %spread
       : memref<3x5xi16>, vector<4xi32>, vector<4xi1>, vector<4xi16>
     %r = vector.transfer_read %buffer[%zero, %zero], %pad : memref<3x5xi16>, vector<4x4xi16>",
];

const BUFFER: &str = "%buffer = memref.alloca() : memref<3x5xi16>
    affine.for %n = 0 to 15 {
      %number = arith.index_cast %n : index to i16
      affine.store %number, %buffer[%n floordiv 5, %n mod 5] : memref<3x5xi16> }
    %zero = arith.constant 0 : index
    %one = arith.constant 1 : index
    %pad = arith.constant -1 : i16
    %on = arith.cmpi slt, %a, %b : vector<4x4xi16>
    %first = vector.extract %b[0, 0] : i16 from vector<4x4xi16>
    %seed = arith.index_castui %first : i16 to index
    %i = affine.apply affine_map<(n) -> (n mod 3)>(%seed)
    %j = affine.apply affine_map<(n) -> (n floordiv 3 mod 3)>(%seed)";

fn add(cases: &mut Cases, operands: &[&str], code: &str, result: &str) {
    let mut random = fastrand::Rng::with_seed(7);
    let tuples: Vec<_> = (0..48).map(|_| operands.iter().map(|_| random.u128(..1 << 16)).collect()).collect();
    let types: Vec<_> = operands.iter().chain([&result]).map(|shape| format!("vector<{shape}xi16>")).collect();
    let types: Vec<_> = types.iter().map(String::as_str).collect();
    cases.add_on(code, &types[..operands.len()], &types[operands.len()..], &tuples);
}

#[test]
fn shapes_and_sums_agree_with_mlir() {
    let mut cases = Cases::default();
    for (operands, code, result) in SHAPES.iter().chain(SUMS) {
        add(&mut cases, operands, code, result);
    }
    cases.compare_with_mlir();
}

#[test]
fn accesses_agree_with_mlir() {
    let mut cases = Cases::default();
    for code in ACCESSES {
        add(&mut cases, &["4x4"; 2], &format!("{BUFFER}\n{code}"), "4x4");
    }
    cases.compare_with_mlir();
}
