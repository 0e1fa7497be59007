//! Our codec against libibmad's, on seeded random bytes.

mod headers;
mod perf;
mod requests;
mod sa;
mod smp;

use std::collections::BTreeSet;

use ibmad::wire::*;
use libibmad::{Bytes, FIELDS, MAD_FIELDS};

/// Compares each listed field with our value, and checks that the list is all of `$all`.
macro_rules! agree {
    ($it:ident: $attribute:ty, $all:expr; $($rest:tt)*) => {
        agree!($it = |bytes| <$attribute>::decode(bytes).unwrap(), $all; $($rest)*)
    };
    ($it:ident = |$bytes:ident| $decode:expr, $all:expr; $($field:ident => $ours:expr,)*) => {
        $crate::codec::none_left_out($all, [$($field),*]);
        for seed in 0..500 {
            let $bytes = &mut [0; 256];
            fastrand::Rng::with_seed(seed).fill($bytes);
            let $it = $decode;
            $($crate::codec::compare($bytes, $field, $ours, seed);)*
        }
    };
}
use agree;

fn name(field: MAD_FIELDS) -> &'static str {
    FIELDS.iter().find(|known| known.1 == field).unwrap().0
}

#[track_caller]
fn none_left_out(
    all: impl IntoIterator<Item = MAD_FIELDS>,
    compared: impl IntoIterator<Item = MAD_FIELDS>,
) {
    let all: BTreeSet<_> = all.into_iter().map(name).collect();
    assert_eq!(all, compared.into_iter().map(name).collect());
}

#[track_caller]
fn compare(bytes: &Bytes, field: MAD_FIELDS, ours: impl Value, seed: u64) {
    let (mut theirs, mut ours) = ([0; 256], ours.decoded());
    libibmad::library().decode(bytes, field, &mut theirs);
    ours.resize(theirs.len(), 0);
    assert_eq!(ours, theirs, "{} with seed {seed}", name(field));
}

/// One of our values, as libibmad gives it on a little-endian machine.
trait Value {
    fn decoded(self) -> Vec<u8>;
}

macro_rules! values {
    ($($($type:ty),* => |$it:ident| $bytes:expr;)*) => {$($(
        impl Value for $type {
            fn decoded(self) -> Vec<u8> {
                let $it = self;
                $bytes
            }
        }
    )*)*};
}

values! {
    u8, u16, u32, u64 => |it| it.to_le_bytes().to_vec();
    bool => |it| vec![it.into()];
    Class, Method, Status, Guid, Lid, PKey, SaRate => |it| it.0.decoded();
    Mtu, NodeKind, PhysState, PortState, SmState, Width => |it| u8::from(it).decoded();
    Gid => |it| it.0.to_vec();
    &[u8] => |it| it.to_vec();
}
