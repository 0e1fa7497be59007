//! The public Rust API, with every type in its signatures.

use std::collections::BTreeSet;
use std::fs;
use std::path::PathBuf;

use rigs::Program;
use serde_json::Value;

use crate::listing::{Listing, assert_meaning_kept};
use crate::{scratch, workspace};

#[test]
fn the_rust_api_keeps_all_that_was_released() {
    let mut listing = Listing::new();
    for package in ["ibmad-sys", "ibmad", "ibfabric"] {
        let path = rustdoc_json(package);
        let api = public_api::Builder::from_rustdoc_json(&path)
            .omit_blanket_impls(true)
            .include_function_parameter_names(false)
            .build()
            .expect("the crate public-api must be of a version that reads this rustdoc's JSON");
        for item in api.items() {
            let line = item.to_string();
            if is_promised(&line) {
                listing.insert(without_private_modules(&line));
            }
        }
        let json = serde_json::from_slice(&fs::read(path).unwrap()).unwrap();
        let public: BTreeSet<_> = api.items().map(|item| item.id().0.to_string()).collect();
        listing.extend(closed_sets(package, &json, &public));
    }
    assert_meaning_kept("rust.txt", &listing, meaning);
}

/// A line without the differences of spelling that no program can see.
fn meaning(line: &str) -> String {
    // serde fixes this signature, but its derive names the type parameter in its own way.
    if let Some((owner, _)) = line.split_once("::serialize<") {
        return format!("{owner}::serialize");
    }
    // `ibfabric::Result<T>` is `Result<T, ibfabric::Error>`.
    let Some((before, after)) = line.split_once("ibfabric::Result<") else { return line.into() };
    let mut depth = 0;
    for (index, c) in after.char_indices() {
        match c {
            ',' if depth == 0 => break,
            '>' if depth == 0 => {
                let (value, rest) = after.split_at(index);
                return meaning(&format!("{before}Result<{value}, ibfabric::Error{rest}"));
            }
            '<' | '(' => depth += 1,
            '>' | ')' => depth -= 1,
            _ => {}
        }
    }
    meaning(&format!("{before}Result<{after}"))
}

#[test]
fn the_alias_of_result_means_its_own_error_and_no_other() {
    let alias = meaning("fn f() -> ibfabric::Result<Vec<(u8, u8)>>");
    assert_eq!(alias, "fn f() -> Result<Vec<(u8, u8)>, ibfabric::Error>");
    assert_eq!(meaning("x: ibfabric::Result<u8, Failure>"), "x: Result<u8, Failure>");
}

fn rustdoc_json(package: &str) -> PathBuf {
    let target = scratch("gates");
    Program::new(env!("CARGO"))
        .args(&format!("rustdoc --quiet --lib --no-default-features --package {package}"))
        .arg("--target-dir")
        .arg(&target)
        .args("-- -Z unstable-options --output-format json")
        // Lets a stable rustdoc write JSON.
        .env("RUSTC_BOOTSTRAP", "1")
        .dir(workspace())
        .timeout(crate::layers::BUILD_TIME)
        .run()
        .ok();
    target.join("doc").join(package.replace('-', "_")).with_extension("json")
}

/// `ibmad::wire` says that its `zerocopy` traits are no part of the interface. The others are the
/// compiler's own, which no stable program can name, and those that a type lacks.
fn is_promised(line: &str) -> bool {
    let others = ["zerocopy::", "StructuralPartialEq", "marker::Freeze", "UnsafeUnpin"];
    !line.contains(" !") && !others.iter().any(|name| line.contains(name))
}

/// Cuts `alloc::string::String` to `String`, and so on. The types of other crates come with the
/// paths at which they are defined, which are private and may change.
fn without_private_modules(line: &str) -> String {
    let is_in_path = |c: char| c.is_alphanumeric() || c == '_' || c == ':';
    let own_crate = if line.contains("ibfabric::") { "ibfabric::" } else { "ibmad" };
    let mut result = String::new();
    for piece in line.split_inclusive(|c| !is_in_path(c)) {
        let mut rest = piece;
        while !piece.starts_with(own_crate)
            && rest.starts_with(char::is_lowercase)
            && let Some((_module, name)) = rest.split_once("::")
        {
            rest = name;
        }
        result += rest;
    }
    result
}

/// A line for each set to which nothing may be added either: the variants or fields that a program
/// can match or fill in whole, and the items that it must give to implement a trait.
fn closed_sets(package: &str, json: &Value, public: &BTreeSet<String>) -> Vec<String> {
    let item = |id: &Value| &json["index"][id.to_string()];
    let mut lines = Vec::new();
    for id in public {
        let it = &json["index"][id];
        if it["attrs"].to_string().contains("non_exhaustive") {
            continue;
        }
        let (inner, plain) = (&it["inner"], &it["inner"]["struct"]["kind"]["plain"]);
        let members: Vec<&Value> = if let Some(variants) = inner["enum"]["variants"].as_array() {
            variants.iter().map(item).collect()
        } else if plain["has_stripped_fields"] == false {
            plain["fields"].as_array().unwrap().iter().map(item).collect()
        } else if let Some(items) = inner["trait"]["items"].as_array()
            && !is_sealed(&inner["trait"])
        {
            items.iter().map(item).filter(|it| is_required(&it["inner"])).collect()
        } else {
            continue;
        };
        let names: BTreeSet<_> = members.iter().map(|it| it["name"].as_str().unwrap()).collect();
        lines.push(format!("all of {package}'s {}: {names:?}", it["name"].as_str().unwrap()));
    }
    lines
}

fn is_sealed(the_trait: &Value) -> bool {
    the_trait["bounds"].to_string().contains("Sealed")
}

fn is_required(item: &Value) -> bool {
    item["function"]["has_body"] != true && item["assoc_const"]["value"].is_null()
}
