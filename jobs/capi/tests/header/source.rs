//! Reading Rust source, for the generators.

use std::path::{Path, PathBuf};

use syn::{Attribute, Expr, ExprLit, Lit, Meta};

/// Every file below `folder`, parsed, in the order of their paths.
pub fn parse_all(folder: &Path) -> Vec<(PathBuf, syn::File)> {
    let mut paths: Vec<_> = folder.read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    let mut files = Vec::new();
    for path in paths {
        if path.is_dir() {
            files.extend(parse_all(&path));
        } else if path.extension().is_some_and(|extension| extension == "rs") {
            let parsed = syn::parse_file(&std::fs::read_to_string(&path).unwrap()).unwrap();
            files.push((path, parsed));
        }
    }
    files
}

/// The lines of a doc comment, each with its leading space.
pub fn doc_lines(attributes: &[Attribute]) -> Vec<String> {
    let line = |attribute: &Attribute| match &attribute.meta {
        Meta::NameValue(pair) if pair.path.is_ident("doc") => match &pair.value {
            Expr::Lit(ExprLit { lit: Lit::Str(text), .. }) => Some(text.value()),
            _ => None,
        },
        _ => None,
    };
    attributes.iter().filter_map(line).collect()
}
