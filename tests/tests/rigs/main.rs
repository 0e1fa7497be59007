//! All tests that need a rig, a module to a topic. They are one program, so it is linked once.

mod bindings;
mod client;
mod codec;
mod counters;
mod diagnosis;
mod diff;
mod dumps;
mod harness;
mod hosts;
mod kernel;
mod limits;
mod physical;
mod protected;
mod recovery;
mod routes;
mod slurm;
mod stand_in;
mod stock_flags;
mod stock_layouts;
mod watch;
