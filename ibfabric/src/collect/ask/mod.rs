//! The one way to ask devices for attributes.
//!
//! Most collectors need only [`get_each`] or [`get_blocks`], which choose the routes and the
//! patience, and record what was not read. A collector whose answers lead to more questions is an
//! [`Inquiry`], as those two are.
//!
//! | File | Job |
//! |---|---|
//! | `each` | One attribute from many ports |
//! | `one` | A single question |
//! | `inquiry` | Questions whose answers lead to more |
//! | `patience` | How often a request is sent |
//! | `planner` | The directed route to each device |
//! | `live` | Routes over the cables that are still up |

mod each;
mod inquiry;
mod live;
mod one;
mod patience;
mod planner;

pub(super) use each::{Get, get_blocks, get_each};
pub(super) use inquiry::{Inquiry, MANY_LOST, Question, Routing, ask, lane, lane_beyond};
pub(super) use live::LiveRoutes;
pub(super) use one::{get_once, get_one, get_record, get_record_once};
pub(super) use patience::Patience;
pub(crate) use planner::Planner;
pub(super) use planner::{DirectedRoute, Target};
