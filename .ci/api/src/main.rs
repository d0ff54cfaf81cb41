//! Prints the public items of a crate from rustdoc's JSON.

/// Unstable traits, which come and go with the compiler.
const COMPILERS_OWN: [&str; 3] = ["::Freeze ", "::UnsafeUnpin ", "::StructuralPartialEq "];

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let json = std::env::args().nth(1).ok_or("usage: list_api FILE.json")?;
    let api = public_api::Builder::from_rustdoc_json(json).omit_blanket_impls(true).build()?;
    // The methods of derived Bevy traits would bury the rest, and their `impl` lines say as much.
    let mut is_in_trait = false;
    for line in api.items().map(ToString::to_string) {
        if !line.starts_with("pub fn ") || !line.contains("::") {
            is_in_trait &= line.starts_with("pub type ")
                || line.starts_with("pub const ")
                || line.starts_with("pub unsafe fn ");
            is_in_trait |= line.starts_with("impl") && line.contains(" for ");
        }
        let is_compilers_own = COMPILERS_OWN.iter().any(|name| line.contains(name));
        if !is_compilers_own && (line.starts_with("impl") || !is_in_trait) {
            println!("{line}");
        }
    }
    Ok(())
}
