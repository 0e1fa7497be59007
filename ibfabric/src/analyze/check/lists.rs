//! Many alike are one finding with a list.
//!
//! A check hands in each fault by itself. Lists are made only at the end, so that a fault can still
//! gain evidence, be known, or lie outside a job, whatever the others of its list do.

use super::draft::Evidence;
use super::{Checker, Draft};

/// This many faults of one kind are one finding, unless their list says otherwise.
pub(in crate::analyze) const MANY: usize = 4;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct ListId(usize);

/// Writes the summary, the evidence and the action of a list with these members.
type Heading<'a> = Box<dyn Fn(&[Draft]) -> Draft + 'a>;

pub(super) struct List<'a> {
    /// Fewer than this stay as they are.
    fewest: usize,
    heading: Heading<'a>,
}

impl<'a> Checker<'a> {
    /// Begins a list, which drafts join by [`Draft::in_list`].
    pub(super) fn list(
        &mut self,
        fewest: usize,
        heading: impl Fn(&[Draft]) -> Draft + 'a,
    ) -> ListId {
        self.lists.push(List { fewest, heading: Box::new(heading) });
        ListId(self.lists.len() - 1)
    }

    /// Begins a list with a line for each member, which `whole` begins for their number.
    pub(super) fn list_of_lines(&mut self, whole: impl Fn(usize) -> Draft + 'a) -> ListId {
        self.list(MANY, move |members| whole(members.len()).with_line_for_each(members))
    }

    /// The one finding that stands for some members of a list, unless they are too few.
    pub(super) fn join(&self, list: ListId, members: &[Draft]) -> Option<Draft> {
        let List { fewest, heading } = &self.lists[list.0];
        if members.len() < *fewest {
            return None;
        }
        let mut whole = heading(members);
        whole.stage = members[0].stage;
        for member in members {
            whole.preface.extend_from_slice(&member.preface);
            whole.ports.extend(&member.ports);
            whole.more_hosts.extend_from_slice(&member.more_hosts);
            if let Some(hosts) = &member.affected {
                whole.affected.get_or_insert_default().extend_from_slice(hosts);
            }
        }
        Some(whole)
    }
}

impl Draft {
    /// Adds each member's summary and evidence as one line, with its action if that is another.
    pub(super) fn with_line_for_each(mut self, members: &[Draft]) -> Self {
        for member in members {
            let mut line = member.in_one_line();
            if let Some(action) = &member.action
                && member.action != self.action
            {
                line = format!("{line}. {action}");
            }
            self.add_evidence(line);
        }
        self
    }

    /// Adds each member's summary, and what later stages saw of it.
    pub(super) fn with_summaries(mut self, members: &[Draft]) -> Self {
        for member in members {
            let port = member.ports.first().copied();
            self.evidence.push(Evidence { port, line: member.summary.clone() });
            self.evidence.extend_from_slice(&member.effects);
        }
        self
    }

    /// Adds each member's evidence as it is.
    pub(super) fn with_evidence(mut self, members: &[Draft]) -> Self {
        for member in members {
            self.evidence.extend(member.evidence.iter().chain(&member.effects).cloned());
        }
        self
    }
}
