//! From a plan's rows to its cables.

use rustc_hash::{FxHashMap, FxHashSet};

use super::names::{End, Names};
use crate::Result;
use crate::analyze::Shape;
use crate::model::{Plan, PlanEnd, PlanRow, PlannedRate, PortId};

pub(super) struct Planned<'a> {
    /// Each once, in the plan's order.
    pub(super) cables: Vec<Cable<'a>>,
    /// The ports that may lead anywhere.
    pub(super) boundary: FxHashSet<PortId>,
}

pub(super) struct Cable<'a> {
    pub(super) ends: [End<'a>; 2],
    pub(super) rate: Option<PlannedRate>,
    /// `FILE:LINE`.
    pub(super) row: String,
}

/// What two rows that mean one end have in common.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Key {
    Found(PortId),
    Absent(String),
}

impl Key {
    fn of(end: &End<'_>) -> Self {
        match end {
            End::Found(port) => Self::Found(port.id()),
            End::Absent { name, .. } => Self::Absent(name.to_lowercase()),
        }
    }
}

impl<'a> Planned<'a> {
    pub(super) fn of(shape: &Shape<'a>, plan: &Plan) -> Result<Self> {
        let names = Names::of(shape.fabric);
        let find = |row: &PlanRow, end: &PlanEnd| {
            names.end(end, &shape.planes).map_err(|message| row.place.error(message))
        };

        let mut planned = Self { cables: Vec::new(), boundary: FxHashSet::default() };
        // The cable on each end, and its other end.
        let mut taken: FxHashMap<Key, (usize, Key)> = FxHashMap::default();
        for row in &plan.rows {
            let near = find(row, &row.near)?;
            let Some(far) = &row.far else {
                if let End::Found(port) = near {
                    planned.boundary.insert(port.id());
                }
                continue;
            };
            let ends = [near, find(row, far)?];
            let [a, b] = ends.each_ref().map(Key::of);

            // A plan may list a cable from both its ends, or once for each plane.
            if let Some((index, other)) = taken.get(&a)
                && *other == b
            {
                let cable = &mut planned.cables[*index];
                cable.rate = cable.rate.or(row.rate);
                continue;
            }
            for (key, end) in [&a, &b].into_iter().zip(&ends) {
                // A host that is not there may be named without its adapter, once for each.
                if let (Key::Found(_), Some(&(index, _))) = (key, taken.get(key)) {
                    let earlier = &planned.cables[index].row;
                    return Err(row.place.error(format!("{end} has another cable at {earlier}")));
                }
            }
            taken.insert(a.clone(), (planned.cables.len(), b.clone()));
            taken.insert(b, (planned.cables.len(), a));
            planned.cables.push(Cable { ends, rate: row.rate, row: row.place.to_string() });
        }
        Ok(planned)
    }
}
