//! The page itself.

use flate2::Compression;

use super::Data;
use crate::analyze::Report;
use crate::format::snapshot::packing::zlib_base64;
use crate::format::xml::Xml;
use crate::model::is_unsafe;

const STYLE: &str = concat!(include_str!("web/page.css"), include_str!("web/map.css"));

/// Each comes after those that it imports from.
const MODULES: &[&str] = &[
    include_str!("web/data.js"),
    include_str!("web/faults.js"),
    include_str!("web/dom.js"),
    include_str!("web/address.js"),
    include_str!("web/table.js"),
    include_str!("web/columns.js"),
    include_str!("web/colors.js"),
    include_str!("web/scope.js"),
    include_str!("web/layout.js"),
    include_str!("web/picture.js"),
    include_str!("web/findings.js"),
    include_str!("web/map.js"),
    include_str!("web/summary.js"),
    include_str!("web/lists.js"),
    include_str!("web/details.js"),
    include_str!("web/differences.js"),
    include_str!("web/search.js"),
    include_str!("web/main.js"),
];

/// The browser itself then refuses to fetch anything.
const POLICY: &str = "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; \
    img-src data:; form-action 'none'";

/// Where scripts do not run, as in a mail's preview, the page shows the text of `check`.
pub(super) fn of(report: &Report, data: &Data<'_>) -> String {
    let version = env!("CARGO_PKG_VERSION");
    let title = Xml(&data.verdict.headline);
    let text = report.to_string();
    let lines: Vec<_> = text.lines().map(|line| Xml(line).to_string()).collect();
    let (text, data, script) = (lines.join("\n"), pack(data), script());
    format!(
        r#"<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{POLICY}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="generator" content="ibfabric {version}">
<title>InfiniBand report: {title}</title>
<link rel="icon" href="data:,">
<style>
{STYLE}</style>
</head>
<body>
<main>
<h1>{title}</h1>
<p>The map, the search and the tables need JavaScript, and a browser of 2023 or later.</p>
<pre>{text}</pre>
</main>
<script id="data" type="text/plain">{data}</script>
<script type="module">
{script}</script>
</body>
</html>
"#
    )
}

/// The modules as one. Their names then share a scope, so the imports are left out.
fn script() -> String {
    let mut script = String::new();
    let mut is_in_import = false;
    for line in MODULES.iter().flat_map(|module| module.lines()) {
        if is_in_import || line.starts_with("import ") {
            is_in_import = !line.ends_with(';');
        } else {
            script += line;
            script.push('\n');
        }
    }
    script
}

/// As JSON, compressed with zlib, in base64. So no text from the fabric can end its element.
fn pack(data: &Data<'_>) -> String {
    let json = serde_json::to_string(data).expect("its maps have text for keys");
    // A browser obeys the characters that reorder a line, as a terminal does.
    zlib_base64(json.replace(is_unsafe, " ").as_bytes(), Compression::default())
}
