//! Joins the library's files into one text and indexes its declarations.

#[path = "../src/format.rs"]
mod format;
mod index;
mod scan;
mod template;

use std::error::Error;
use std::path::{Path, PathBuf};
use std::{env, fs};

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=slang");
    let mut expander = template::Expander::default();
    let mut text = String::new();
    let mut declarations = Vec::new();
    let mut files = vec![PathBuf::from("slang/lists.slang")];
    files.extend(files_in("slang/core")?);
    files.extend(files_in("slang/glsl")?);
    for path in files {
        let locate = |message: String| format!("{}: {message}", path.display());
        let start = text.len();
        expander.expand(&fs::read_to_string(&path)?, &mut text).map_err(locate)?;
        let flags = if path.starts_with("slang/glsl") { format::flag::GLSL } else { 0 };
        scan::scan(&text, start, flags, &mut declarations).map_err(locate)?;
    }
    let out = PathBuf::from(env::var("OUT_DIR")?);
    fs::write(out.join("library.slang"), text)?;
    Ok(index::write(&declarations, &out)?)
}

fn files_in(folder: impl AsRef<Path>) -> std::io::Result<Vec<PathBuf>> {
    let mut paths = fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<std::io::Result<Vec<_>>>()?;
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "slang"));
    paths.sort();
    Ok(paths)
}
