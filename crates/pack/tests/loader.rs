//! The loader, on a file of format version 1. That file is never made again: it stands for those that users have.

use argotc_pack::internal::{Description, Part, hash, write};
use argotc_pack::{Archive, Error};

const VERSION_1: &[u8] = include_bytes!("version-1.argot");

fn labelled(label: &str, priority: u32, requirements: &[&str], code: &[u8]) -> (Description, Vec<Part>) {
    let requirements = requirements.iter().map(|&name| name.into()).collect();
    let description =
        Description { label: label.into(), format: "spirv".into(), priority, requirements, ..Default::default() };
    (description, vec![Part::new("code", code).unwrap(), Part::new("reflection", b"{}").unwrap()])
}

#[test]
fn version_1_keeps_opening() {
    let archive = Archive::from_bytes(VERSION_1).unwrap();
    let labels: Vec<_> = archive.variants().map(|variant| variant.label()).collect();
    assert_eq!(labels, ["spirv", "spirv+cooperative_matrix", "ptx", "ptx:cuda_sm_8_0", "metal"]);
    let variant = archive.select(Some("multiply"), &["spirv", "spirv_1_6", "spvStorageBuffer16BitAccess"]).unwrap();
    let [entry] = variant.entry_points() else { panic!("{variant:?}") };
    assert_eq!([entry.name(), entry.stage(), entry.symbol()], ["multiply", "compute", "main"]);
    assert_eq!((variant.index(), variant.tools().collect::<Vec<_>>()), (0, vec!["argotc 0.1.0"]));
    let code = variant.code().unwrap();
    assert_eq!((&code[..4], code.len()), (&0x0723_0203_u32.to_le_bytes()[..], 2328));
    assert!(variant.reflection_json().unwrap().contains("\"usedMatrixUnits\""));
}

#[test]
fn the_highest_priority_that_the_device_meets_wins() {
    let variants = [
        labelled("first", 1, &[], b"a"),
        labelled("second", 1, &[], b"b"),
        labelled("newer", 2, &["spirv_1_5"], b"c"),
        labelled("from the future", 3, &["spirv_1_5", "teleport"], b"d"),
    ];
    let archive = Archive::from_bytes(write(&variants).unwrap()).unwrap();
    let pick = |device: &[&str]| archive.select(None, device).map(|it| it.label()).map_err(|error| error.to_string());
    assert_eq!(pick(&["spirv", "spirv_1_4"]), Ok("first"));
    assert_eq!(pick(&["spirv", "spirv_1_6"]), Ok("newer"));
    assert!(pick(&["metal", "spirv_1_6"]).unwrap_err().contains("`newer` needs a device that loads spirv"));
}

#[test]
fn equal_parts_are_stored_once() {
    let noise: Vec<u8> = (0..256u32).flat_map(|number| hash(&number.to_le_bytes()).to_le_bytes()).collect();
    let size = write(&[labelled("a", 0, &[], &noise), labelled("b", 0, &[], &noise)]).unwrap().len();
    assert!((noise.len()..noise.len() + 512).contains(&size));
}

#[test]
fn every_truncation_is_an_error() {
    for length in 0..VERSION_1.len() {
        assert!(matches!(Archive::from_bytes(&VERSION_1[..length]), Err(Error::Damaged(_) | Error::NotAnArchive)));
    }
    assert!(matches!(Archive::from_bytes([VERSION_1, &[0]].concat()), Err(Error::Damaged(_))));
}

/// Returns how many flips were noticed. Whatever still reads must be as it was.
fn flip_each_bit(intact: &[u8]) -> usize {
    let contents = |archive: &Archive| -> Vec<_> {
        let read = |it: argotc_pack::Variant| {
            [it.code().ok(), it.reflection_json().ok().map(Vec::from), Some(format!("{it:?}").into())]
        };
        archive.variants().flat_map(read).collect()
    };
    let expected = contents(&Archive::from_bytes(intact.to_vec()).unwrap());
    let is_noticed = |&bit: &usize| {
        let mut bytes = intact.to_vec();
        bytes[bit / 8] ^= 1 << (bit % 8);
        let Ok(archive) = Archive::from_bytes(bytes) else { return true };
        let found = contents(&archive);
        assert!(
            found.len() == expected.len() && found.iter().zip(&expected).all(|(it, was)| it.is_none() || it == was)
        );
        found != expected
    };
    (0..intact.len() * 8).filter(is_noticed).count()
}

#[test]
fn every_flipped_bit_gives_an_error_or_the_intact_variant() {
    let squares: String = (0..60).map(|number| format!("{} ", number * number % 17)).collect();
    let bytes =
        write(&[labelled("a", 0, &["spirv_1_3"], squares.as_bytes()), labelled("b", 1, &[], b"short")]).unwrap();
    // A few bits of a compressed stream mean nothing.
    assert!(flip_each_bit(&bytes) > bytes.len() * 8 - 32);
}

#[test]
fn a_later_version_is_refused_by_its_number() {
    let mut bytes = VERSION_1.to_vec();
    bytes[8] = 2;
    assert!(matches!(Archive::from_bytes(bytes), Err(Error::UnknownVersion(2))));
}
