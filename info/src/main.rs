//! Writes the files that are generated from this crate. Run it in the project's root.

fn main() -> std::io::Result<()> {
    contra_info::generated_files().into_iter().try_for_each(|(path, text)| std::fs::write(path, text))
}
