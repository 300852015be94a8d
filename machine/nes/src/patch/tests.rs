//! Patches that are spelt out by hand, on a cartridge of one bank.

use rand::{RngExt, SeedableRng, rngs::StdRng};

use super::*;

const GAME_LEN: usize = header::LEN + 0x4000;

fn game() -> Vec<u8> {
    let header = b"NES\x1a\x01\0\0\0\0\0\0\0\0\0\0\0".iter().copied();
    header.chain((0..0x4000).map(|at| (at % 251) as u8)).collect()
}

fn with(file: &[u8], at: usize, bytes: &[u8]) -> Vec<u8> {
    [&file[..at], bytes, file.get(at + bytes.len()..).unwrap_or_default()].concat()
}

fn number(value: usize) -> Vec<u8> {
    if value < 0x80 { vec![value as u8 | 0x80] } else { [vec![value as u8 & 0x7F], number((value >> 7) - 1)].concat() }
}

fn sealed(magic: &[u8], source: &[u8], target: &[u8], changes: &[u8]) -> Vec<u8> {
    let crc = |bytes: &[u8]| crc32fast::hash(bytes).to_le_bytes();
    let patch = [magic, &number(source.len()), &number(target.len()), changes, &crc(source), &crc(target)].concat();
    [&patch[..], &crc(&patch)].concat()
}

fn action(kind: usize, len: usize) -> Vec<u8> {
    number((len - 1) << 2 | kind)
}

fn bps(source: &[u8], target: &[u8]) -> Vec<u8> {
    sealed(b"BPS1", source, target, &[&number(0), &action(1, target.len()), target].concat())
}

fn ups(source: &[u8], target: &[u8]) -> Vec<u8> {
    let difference = |at: usize| source.get(at).unwrap_or(&0) ^ target.get(at).unwrap_or(&0);
    let differences: Vec<u8> = (0..source.len().max(target.len())).map(difference).collect();
    let changes = differences.split(|&byte| byte == 0).flat_map(|run| [&number(0), run, &[0]].concat());
    sealed(b"UPS1", source, target, &changes.collect::<Vec<_>>())
}

/// It also checks that a game which has the patches is left as it is.
#[track_caller]
fn assert_makes(source: &[u8], patches: &[&[u8]], target: &[u8]) {
    for given in [source, target] {
        let patched = apply_patches(given, patches);
        assert_eq!(patched.failure, None);
        assert!(*patched.file == *target);
    }
}

#[track_caller]
fn failure(patch: &[u8]) -> PatchError {
    let game = game();
    let patched = apply_patches(&game, &[patch]);
    assert!(*patched.file == *game);
    patched.failure.unwrap().1
}

#[test]
fn an_ips_patch_writes_repeats_extends_and_cuts() {
    let changed = with(&with(&game(), 0x20, b"EOF"), 0x1234, &[7; 0x101]);
    assert_makes(&game(), &[b"PATCH\0\0\x20\0\x03EOF\0\x12\x34\0\0\x01\x01\x07EOF"], &changed);
    let longer = [&game()[..], b"\0\0end"].concat();
    assert_makes(&game(), &[b"PATCH\0\x40\x12\0\x03endEOF made by some tool"], &longer);
    assert_makes(&longer, &[b"PATCHEOF\0\x40\x10"], &game());
}

#[test]
fn a_bps_patch_copies_from_the_source_the_patch_and_the_target() {
    let source = game();
    let target = [&source[..], b"ab", b"ababa", &source[300..310], &source[20..24], b"ba"].concat();
    let changes = [
        [number(4), b"note".to_vec()],
        [action(0, GAME_LEN), Vec::new()],
        [action(1, 2), b"ab".to_vec()],
        [action(3, 5), number(GAME_LEN << 1)],
        [action(2, 10), number(300 << 1)],
        [action(2, 4), number(290 << 1 | 1)],
        [action(3, 2), number(4 << 1 | 1)],
    ];
    assert_makes(&source, &[&sealed(b"BPS1", &source, &target, &changes.concat().concat())], &target);
}

#[test]
fn a_ups_patch_is_never_undone_by_a_second_go() {
    let changes = [&number(300)[..], &[1, 2, 0], &number(1), &[4, 0]].concat();
    let source = game();
    let target = with(&with(&source, 300, &[source[300] ^ 1, source[301] ^ 2]), 304, &[source[304] ^ 4]);
    assert_makes(&source, &[&sealed(b"UPS1", &source, &target, &changes)], &target);
    let longer = [&target[..], b"\0more"].concat();
    assert_makes(&source, &[&ups(&source, &longer)], &longer);
    assert_makes(&longer, &[&ups(&longer, &source)], &source);
}

#[test]
fn patches_build_on_each_other() {
    let first = with(&game(), 0x20, b"one");
    let second = with(&first, 0x21, b"two");
    let third = with(&second, 0x22, b"six");
    let (first_ips, third_ips) = (b"PATCH\0\0\x20\0\x03oneEOF", b"PATCH\0\0\x22\0\x03sixEOF");
    assert_makes(&game(), &[first_ips, &ups(&first, &second), third_ips], &third);
    assert_makes(&game(), &[&bps(&game(), &first), &bps(&first, &second), &ups(&second, &third)], &third);

    let game = game();
    let patched = apply_patches(&game, &[&first_ips[..], b"PATCH", third_ips]);
    assert!(*patched.file == *first && patched.failure == Some((1, PatchError::Damaged)));
}

#[test]
fn a_checksummed_patch_fits_a_copy_with_another_header_or_a_title_block() {
    let target = with(&game(), 0x20, b"new");
    let copies = [with(&game(), 7, b"DiskDude!"), with(&game(), 7, &[8, 0, 0, 7]), [game(), vec![b'T'; 128]].concat()];
    for make in [bps, ups] {
        for copy in &copies {
            assert_makes(copy, &[&make(&game(), &target)], &target);
        }
        let headerless = make(&game()[header::LEN..], &target[header::LEN..]);
        assert!(*apply_patches(&game(), &[headerless]).file == *target);
    }
}

#[test]
fn a_patch_for_another_revision_is_named_as_such() {
    let other = with(&game(), 0x3000, b"rev");
    let named = PatchError::OtherRevision { expected: crc32fast::hash(&other), found: crc32fast::hash(&game()) };
    for make in [bps, ups] {
        assert_eq!(failure(&make(&other, &with(&other, 0x20, b"new"))), named);
    }
}

#[test]
fn each_fault_has_its_own_cause() {
    let good = bps(&game(), &with(&game(), 0x20, b"new"));
    assert_eq!(failure(b""), PatchError::Empty);
    assert_eq!(failure(b"PK\x03\x04"), PatchError::UnknownFormat);
    for damaged in
        [&b"PATCH\0\0\x20\0\x03ne"[..], b"PATCH\0\0\x20\0\x01n", b"UPS1", &good[..99], &with(&good, 99, b"?")]
    {
        assert_eq!(failure(damaged), PatchError::Damaged);
    }
    assert_eq!(failure(b"PATCH\0\0\0\0\x03SMSEOF"), PatchError::LeavesNoGame);
    assert_eq!(failure(&vec![0; MAX_PATCH_LEN + 1]), PatchError::TooLarge);
    let fills = [&b"PATCH"[..], &b"\0\0\x20\0\0\xFF\xFF\x01".repeat(1025), b"EOF"].concat();
    assert_eq!(failure(&fills), PatchError::WritesTooMuch);
    let vast = [&b"BPS1"[..], &number(GAME_LEN), &number(1 << 30), &[0; 8]].concat();
    assert_eq!(failure(&[&vast[..], &crc32fast::hash(&vast).to_le_bytes()].concat()), PatchError::WritesTooMuch);
}

#[test]
fn random_changes_under_a_right_checksum_are_refused() {
    let mut dice = StdRng::seed_from_u64(1);
    let (source, target) = (game(), with(&game(), 0x20, b"new"));
    for magic in [b"BPS1", b"UPS1"].repeat(500) {
        let changes: Vec<u8> = [0x80].into_iter().chain((0..dice.random_range(0..24)).map(|_| dice.random())).collect();
        assert_eq!(failure(&sealed(magic, &source, &target, &changes)), PatchError::Damaged);
    }
}
