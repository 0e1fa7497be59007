//! The rates that are too slow whatever a link's peers do, as on the day when all are slow.

use ibmad::wire::vendor::MELLANOX;
use ibmad::wire::{Rate, Speed, Width};
use rustc_hash::FxHashMap;

use crate::analyze::Shape;
use crate::model::{Link, Node};

/// The fastest link of each model of device, in Gb/s, by its vendor and device ID.
pub(super) struct Floor(FxHashMap<(u32, u16), f64>);

impl Floor {
    pub(super) fn of(shape: &Shape<'_>) -> Self {
        let mut fastest = FxHashMap::default();
        for node in shape.fabric.nodes() {
            let Some(model) = model(node) else { continue };
            let rates = node.ports().filter_map(|port| port.rate()?.data_gbps());
            let best: &mut f64 = fastest.entry(model).or_default();
            *best = rates.fold(*best, f64::max);
        }
        Self(fastest)
    }

    /// Why nobody would choose a link's rate, if that is so.
    pub(super) fn why_below(&self, link: Link<'_>, shape: &Shape<'_>) -> Option<String> {
        let Rate { width, speed } = link.rate()?;
        let [a, b] = link.ends().map(|end| end.node());
        // An aggregation node is within its switch, and shows any rate. A plane has one lane, and
        // so may a port of an XDR switch.
        if b.is_aggregator() || speed == Speed::Xdr || shape.planes.is_on_a_plane(link) {
            return None;
        }
        if width == Width::X1 {
            return match link.best_width() {
                Some(Width::X1) => None,
                Some(widest) => Some(format!("both ends support {widest}")),
                None => Some("one lane is what a link falls back to".into()),
            };
        }

        // Only what a port says counts, if it was asked: a simulator may show any model at SDR.
        let can_do_more = match link.best_speed() {
            Some(best) => best.data_gbps() > Speed::Qdr.data_gbps(),
            None => is_fdr_or_later(a) && is_fdr_or_later(b),
        };
        if speed == Speed::Sdr && can_do_more {
            return Some("SDR is what a link falls back to, and both ends can do far more".into());
        }
        let elsewhere = self.0.get(&model(a)?)?.min(*self.0.get(&model(b)?)?);
        if link.rate()?.data_gbps()? * 4.0 < elsewhere {
            return Some(format!("the same models run other links at {elsewhere:.0} Gb/s or more"));
        }
        None
    }
}

fn model(node: Node<'_>) -> Option<(u32, u16)> {
    Some((node.vendor_id()?, node.device_id().filter(|&id| id != 0)?))
}

/// Whether it is a ConnectX-3, a SwitchX, or a later model of their maker.
fn is_fdr_or_later(node: Node<'_>) -> bool {
    matches!(
        model(node),
        Some((MELLANOX, 0x1003..=0x1023 | 0xc738 | 0xcb20 | 0xcf08 | 0xd2f0 | 0xd2f2 | 0xd2f4))
    )
}
