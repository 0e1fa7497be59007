//! The findings on a fabric's routes, their figures, and what was proved.

use std::fmt::{self, Display, Formatter};

use serde::ser::{Serialize, SerializeMap, Serializer};

use crate::analyze::Routes;
use crate::analyze::routes::RouteSummary;
use crate::analyze::wording::list_all;
use crate::format::json::{gaps, object};
use crate::format::origin::{origin, origin_line};
use crate::format::paragraph::paragraph;
use crate::model::{Fabric, count};

impl Display for Routes {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        for finding in self.findings() {
            finding.fmt(f)?;
        }
        if !self.findings().is_empty() {
            writeln!(f)?;
        }
        if let Some(summary) = &self.report.routes {
            figures(f, self.fabric(), summary)?;
            if let Some(reason) = self.report.stages()[0].coverage.reason() {
                paragraph(f, "Incomplete  ", reason)?;
            }
            what_was_proved(f, summary)?;
        }
        paragraph(f, "", &origin_line(self.fabric()))
    }
}

fn figures(f: &mut Formatter<'_>, fabric: &Fabric, summary: &RouteSummary) -> fmt::Result {
    let RouteSummary { tables, counts, uplinks, .. } = summary;
    let switches = count(fabric.switches().count(), "switch");
    writeln!(f, "Tables      {tables} of {switches} read")?;

    let mut fates = vec![format!("{} arrive", counts.arriving())];
    for (routes, fate) in [(counts.broken, "broken"), (counts.unknown, "unknown")] {
        if routes > 0 {
            fates.push(format!("{routes} {fate}"));
        }
    }
    let hosts = count(counts.host_ports, "host port");
    writeln!(f, "Routes      {} between {hosts}: {}", counts.total(), fates.join(", "))?;
    if counts.left_out > 0 && counts.broken == 0 {
        writeln!(f, "            Some to or from switches are left out, as by updn or ftree")?;
    }

    let lengths = lengths(summary).map(|it| format!("{} of {} hops", it.routes, it.hops));
    if counts.arriving() > 0 {
        paragraph(f, "Lengths     ", &list_all(lengths))?;
    }
    let mut lead = "Uplinks     ";
    for tier in uplinks {
        let (name, ports, fewest, most) = (tier.tier, tier.ports, tier.fewest, tier.most);
        let from = if fewest == most { String::new() } else { format!("{fewest} to ") };
        let most = count(most as usize, "destination");
        writeln!(f, "{lead}{ports} from the {name} tier, with {from}{most} each")?;
        lead = "            ";
    }
    Ok(())
}

pub(in crate::format) fn what_was_proved(
    f: &mut Formatter<'_>,
    summary: &RouteSummary,
) -> fmt::Result {
    for (heading, lines) in [("Proved", &summary.proved), ("Not proved", &summary.not_proved)] {
        let mut heading = heading;
        for line in lines {
            paragraph(f, &format!("{heading:<12}- "), line)?;
            heading = "";
        }
    }
    Ok(())
}

#[derive(serde::Serialize)]
struct Length {
    hops: usize,
    routes: u64,
}

fn lengths(summary: &RouteSummary) -> impl Iterator<Item = Length> {
    let all = summary.counts.by_length.iter().enumerate();
    all.filter(|&(_, &routes)| routes > 0).map(|(hops, &routes)| Length { hops, routes })
}

impl Serialize for Routes {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        object!(serializer, {
            "complete": self.is_complete(),
            "findings": self.findings(),
            "routes": self.report.routes,
            "stages": self.report.stages(),
            "origin": origin(self.fabric()),
            "gaps": gaps(self.fabric()),
        })
    }
}

impl Serialize for RouteSummary {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        object!(serializer, {
            "tables": self.tables,
            "host_ports": self.counts.host_ports,
            "total": self.counts.total(),
            "arrive": self.counts.arriving(),
            "broken": self.counts.broken,
            "unknown": self.counts.unknown,
            "lengths": Vec::from_iter(lengths(self)),
            "uplinks": self.uplinks,
            "credit_loop": self.credit_loop,
            "proved": self.proved,
            "not_proved": self.not_proved,
        })
    }
}
