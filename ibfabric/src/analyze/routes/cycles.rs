//! Cycles in a directed graph, which is given as a list of edges.
//!
//! Graph libraries search by recursion or through hash maps, and a large fabric has a million edges.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;

/// From one vertex to another.
pub(super) type Edge = [u32; 2];

/// How many vertices are tried in search of a shorter cycle.
const TRIES: usize = 32;

/// The edges that are on a cycle, or lead from one cycle to another, in ascending order.
pub(super) fn cyclic_part(mut edges: Vec<Edge>) -> Vec<Edge> {
    // Once forwards, and once with each edge turned round.
    for _ in 0..2 {
        edges.sort_unstable();
        edges.dedup();
        remove_sources(&mut edges);
        for edge in &mut edges {
            edge.reverse();
        }
    }
    edges.sort_unstable();
    edges.shrink_to_fit();
    edges
}

/// Removes the edges from each vertex that none leads to, until no such vertex is left.
fn remove_sources(edges: &mut Vec<Edge>) {
    let vertices = edges.iter().flatten().max().map_or(0, |&last| last + 1);
    let mut incoming = vec![0u32; vertices as usize];
    for &[_, to] in edges.iter() {
        incoming[to as usize] += 1;
    }
    let mut sources: Vec<_> = (0..vertices).filter(|&it| incoming[it as usize] == 0).collect();
    while let Some(source) = sources.pop() {
        for to in successors(edges, source) {
            incoming[to as usize] -= 1;
            if incoming[to as usize] == 0 {
                sources.push(to);
            }
        }
    }
    edges.retain(|&[from, _]| incoming[from as usize] > 0);
}

fn successors(sorted: &[Edge], vertex: u32) -> impl Iterator<Item = u32> {
    let first = sorted.partition_point(|&[from, _]| from < vertex);
    sorted[first..].iter().take_while(move |&&[from, _]| from == vertex).map(|&[_, to]| to)
}

/// The vertices of a short cycle in a [cyclic part](cyclic_part), from the lowest on.
pub(super) fn short_cycle(edges: &[Edge]) -> Option<Vec<u32>> {
    // Each vertex has a successor, so a walk that is longer than the list has come onto a cycle.
    let mut on_a_cycle = edges.first()?[0];
    for _ in edges {
        on_a_cycle = successors(edges, on_a_cycle).next()?;
    }
    let mut best = shortest_through(edges, on_a_cycle, usize::MAX)?;
    for &[start, _] in edges.iter().step_by(edges.len().div_ceil(TRIES)) {
        if let Some(shorter) = shortest_through(edges, start, best.len() - 1) {
            best = shorter;
        }
    }
    let lowest = (0..best.len()).min_by_key(|&index| best[index])?;
    best.rotate_left(lowest);
    Some(best)
}

/// The shortest cycle through a vertex, if one has at most `longest` edges.
fn shortest_through(edges: &[Edge], start: u32, longest: usize) -> Option<Vec<u32>> {
    let mut previous = FxHashMap::default();
    let mut queue = VecDeque::from([(start, 1)]);
    while let Some((vertex, length)) = queue.pop_front() {
        if length > longest {
            break;
        }
        for next in successors(edges, vertex) {
            if next == start {
                let back = std::iter::successors(Some(vertex), |it| previous.get(it).copied());
                let mut cycle = Vec::from_iter(back);
                cycle.reverse();
                return Some(cycle);
            }
            previous.entry(next).or_insert_with(|| {
                queue.push_back((next, length + 1));
                vertex
            });
        }
    }
    None
}

/// Each edge of a cycle, the last of which leads back to the start.
pub(super) fn edges_of(cycle: &[u32]) -> Vec<Edge> {
    (0..cycle.len()).map(|index| [cycle[index], cycle[(index + 1) % cycle.len()]]).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_leads_into_or_out_of_a_cycle_is_not_part_of_it() {
        assert_eq!(cyclic_part(vec![[0, 1], [1, 2], [0, 2], [2, 3]]), [[0; 2]; 0]);
        let edges = cyclic_part(vec![[9, 1], [1, 2], [2, 3], [3, 1], [3, 4], [4, 5], [1, 2]]);
        assert_eq!(edges, [[1, 2], [2, 3], [3, 1]]);
        assert_eq!(short_cycle(&edges), Some(vec![1, 2, 3]));
    }

    #[test]
    fn the_shorter_of_two_cycles_is_shown() {
        let long = edges_of(&[1, 2, 3, 4, 5]);
        let edges = cyclic_part([long, vec![[0, 1], [9, 0]], edges_of(&[9, 8, 7])].concat());
        assert_eq!(short_cycle(&edges), Some(vec![7, 9, 8]));
    }
}
