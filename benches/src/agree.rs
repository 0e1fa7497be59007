//! Whether two programs found the same. Two that printed nothing did not.

fn same_sets<'a, I: Iterator<Item = &'a str>>(texts: [I; 2]) -> bool {
    let [a, b] = texts.map(|items| {
        let mut items: Vec<_> = items.map(str::trim_end).collect();
        items.sort_unstable();
        items
    });
    !a.is_empty() && a == b
}

/// Whether two topology files have the same block of lines for each node.
pub fn same_topology(a: &str, b: &str) -> bool {
    same_sets([a, b].map(|text| text.split("\nvendid=").skip(1)))
}

/// Whether two texts have the same lines, in any order.
pub fn same_lines(a: &str, b: &str) -> bool {
    same_sets([a, b].map(str::lines))
}

/// Whether two reports of errors say that they checked as many nodes.
pub fn same_nodes_checked(a: &str, b: &str) -> bool {
    let [a, b] = [a, b].map(|text| text.split_once("## Summary:")?.1.split_whitespace().next());
    a.is_some() && a == b
}

/// Whether `routes` says that it has read as many tables as `dump_fts` has printed.
pub fn same_tables_read(dump: &str, verdict: &str) -> bool {
    let tables = dump.matches("valid lids dumped").count();
    tables > 0 && verdict.contains(&format!(" {tables} of {tables} switch"))
}
