//! Titles and players' names, as parts of a file's name.

use unicode_normalization::UnicodeNormalization;

/// Text that is safe in a name on any file system, in at most `max_len` bytes.
///
/// It has no dots. Windows takes whatever comes before the first for a device if that is CON or the like, RetroArch takes
/// `.zip#` for an archive, and one at the start hides a file.
pub(super) fn safe_for_file_name(text: &str, max_len: usize) -> String {
    let is_unsafe = |character: char| character.is_control() || "/\\:*?\"<>|".contains(character);
    let safe = text
        .nfc()
        .filter(|&character| character != '.')
        .map(|character| if is_unsafe(character) { '_' } else { character });
    let safe = String::from_iter(safe);
    // A command takes a name that starts with a dash for an option.
    let trimmed = safe.trim_start_matches([' ', '-', '~']);
    trimmed[..trimmed.floor_char_boundary(max_len)].trim_end().into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_text_can_leave_its_folder_hide_or_name_a_device() {
        for (text, safe) in [
            ("Super Mario Bros. 3 (USA)", "Super Mario Bros 3 (USA)"),
            ("../../etc/passwd", "__etc_passwd"),
            ("C:\\a<b>|\"?*", "C__a_b_____"),
            ("CON.txt", "CONtxt"),
            ("--help ", "help"),
            ("Zoe\u{308}", "Zo\u{EB}"),
        ] {
            assert_eq!(safe_for_file_name(text, 40), safe);
        }
        assert_eq!(safe_for_file_name("ドラゴン", 7), "ドラ");
    }
}
