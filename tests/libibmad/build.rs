//! Generates bindings from the installed `mad.h`, and a table of the names of its fields.

use std::path::PathBuf;
use std::{env, fs};

fn main() {
    let bindings = bindgen::builder()
        .header_contents("wrapper.h", "#include <infiniband/mad.h>\n#include <infiniband/umad.h>")
        .allowlist_function("mad_(get|set)_field(64)?|mad_decode_field|mad_encode|mad_build_pkt")
        .allowlist_function("umad_size")
        .allowlist_type("ib_user_mad|MAD_(CLASSES|METHODS)|(MAD|SMI|GSI|SA)_ATTR_ID")
        .allowlist_var("IB_.*")
        .prepend_enum_name(false)
        .dynamic_library_name("Libibmad")
        .dynamic_link_require_all(true)
        .derive_default(true)
        .generate_comments(false)
        .parse_callbacks(Box::new(bindgen::CargoCallbacks::new().rerun_on_header_files(false)))
        .generate()
        .expect("libclang-dev and libibmad-dev are needed")
        .to_string();
    let words = bindings.split("pub const ").filter_map(|rest| rest.split([' ', ':']).next());
    let fields: String = words
        .filter(|name| name.ends_with("_F"))
        .filter(|name| !name.ends_with("_FIRST_F") && !name.ends_with("_LAST_F"))
        .map(|name| format!("({name:?}, {name}),"))
        .collect();
    let table = format!("pub const FIELDS: &[(&str, MAD_FIELDS)] = &[{fields}];");
    let out = PathBuf::from(env::var_os("OUT_DIR").unwrap());
    fs::write(out.join("bindings.rs"), bindings + &table).unwrap();
}
