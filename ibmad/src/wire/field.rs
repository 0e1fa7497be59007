//! The macros with which attributes declare their fields.

use zerocopy::big_endian::{U16, U32, U64};

/// How a field is stored: one to eight big-endian bytes.
pub(crate) trait Word {
    fn load(&self) -> u64;
    fn store(&mut self, bits: u64);
}

/// How a field is presented.
pub(crate) trait Value {
    fn from_wire(bits: u64) -> Self;
    fn to_wire(self) -> u64;
}

macro_rules! integers {
    ($($int:ty: $word:ty),*) => {$(
        impl Word for $word {
            #[inline]
            fn load(&self) -> u64 {
                <$int>::from(*self).into()
            }
            #[inline]
            fn store(&mut self, bits: u64) {
                *self = (bits as $int).into();
            }
        }

        impl Value for $int {
            #[inline]
            fn from_wire(bits: u64) -> Self {
                bits as $int
            }
            #[inline]
            fn to_wire(self) -> u64 {
                self.into()
            }
        }
    )*};
}

integers!(u8: u8, u16: U16, u32: U32, u64: U64);

impl Value for bool {
    #[inline]
    fn from_wire(bits: u64) -> Self {
        bits != 0
    }
    #[inline]
    fn to_wire(self) -> u64 {
        self.into()
    }
}

/// Makes one-field tuple structs usable as field types.
macro_rules! newtype_values {
    ($($name:ident),*) => {$(
        impl $crate::wire::field::Value for $name {
            #[inline]
            fn from_wire(bits: u64) -> Self {
                Self($crate::wire::field::Value::from_wire(bits))
            }
            #[inline]
            fn to_wire(self) -> u64 {
                self.0.into()
            }
        }
    )*};
}

/// Declares a struct whose memory is its wire format, and asserts its size.
macro_rules! layout {
    ($(#[$meta:meta])* $vis:vis struct $name:ident[$size:literal] $body:tt) => {
        $(#[$meta])*
        #[derive(Clone, Copy, PartialEq, Eq, Hash)]
        #[derive(zerocopy::FromBytes, zerocopy::IntoBytes, zerocopy::Immutable)]
        #[derive(zerocopy::KnownLayout, zerocopy::Unaligned)]
        #[repr(C)]
        $vis struct $name $body

        const _: () = assert!(size_of::<$name>() == $size);

        impl Default for $name {
            #[inline]
            fn default() -> Self {
                zerocopy::FromZeros::new_zeroed()
            }
        }
    };
}

/// Declares getters, and a `Debug` that shows them.
///
/// `name / setter: Type = word[low; count]` is `count` bits of `word`, of which the least
/// significant is bit `low`. Without brackets it is the whole word. Setters are optional, and
/// hidden from the docs: only a program that makes attributes up needs them.
macro_rules! fields {
    ($name:ident {$(
        $(#[$meta:meta])*
        $get:ident $(/ $set:ident)?: $ty:ty = $word:ident $([$low:literal; $count:literal])?,
    )*}) => {
        impl $name {$(
            $(#[$meta])*
            #[inline]
            pub fn $get(&self) -> $ty {
                let bits = $crate::wire::field::Word::load(&self.$word);
                $crate::wire::field::Value::from_wire(bits $(>> $low & ((1 << $count) - 1))?)
            }

            fields!(@setter $($set)?: $ty = $word $([$low; $count])?);
        )*}

        impl std::fmt::Debug for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.debug_struct(stringify!($name))
                    $(.field(stringify!($get), &self.$get()))*
                    .finish()
            }
        }
    };
    (@setter : $($rest:tt)*) => {};
    (@setter $set:ident: $ty:ty = $word:ident $([$low:literal; $count:literal])?) => {
        #[doc(hidden)]
        #[inline]
        pub fn $set(&mut self, value: $ty) -> &mut Self {
            let bits = $crate::wire::field::Value::to_wire(value);
            $(
                let mask = ((1 << $count) - 1) << $low;
                let others = $crate::wire::field::Word::load(&self.$word) & !mask;
                let bits = others | bits << $low & mask;
            )?
            $crate::wire::field::Word::store(&mut self.$word, bits);
            self
        }
    };
}

/// Declares an enum of wire codes that keeps those it does not know.
///
/// Each variant has a label, which `Display` prints and `FromStr` reads in either letter case.
macro_rules! codes {
    ($(#[$meta:meta])* pub enum $name:ident: $int:ty {$(
        $(#[$doc:meta])* $variant:ident = $code:literal $label:literal,
    )*}) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum $name {
            $($(#[$doc])* $variant,)*
            /// A code that this release does not know.
            Unknown($int),
        }

        impl From<$int> for $name {
            #[inline]
            fn from(code: $int) -> Self {
                match code {
                    $($code => Self::$variant,)*
                    _ => Self::Unknown(code),
                }
            }
        }

        impl From<$name> for $int {
            #[inline]
            fn from(value: $name) -> Self {
                match value {
                    $($name::$variant => $code,)*
                    $name::Unknown(code) => code,
                }
            }
        }

        impl $crate::wire::field::Value for $name {
            #[inline]
            fn from_wire(bits: u64) -> Self {
                Self::from(bits as $int)
            }
            #[inline]
            fn to_wire(self) -> u64 {
                <$int>::from(self).into()
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                match self {
                    $(Self::$variant => f.pad($label),)*
                    Self::Unknown(code) => f.pad(&format!("?({code})")),
                }
            }
        }

        impl std::str::FromStr for $name {
            type Err = $crate::wire::ParseError;

            fn from_str(text: &str) -> Result<Self, Self::Err> {
                $(if text.eq_ignore_ascii_case($label) {
                    return Ok(Self::$variant);
                })*
                text.strip_prefix("?(")
                    .and_then(|rest| rest.strip_suffix(')')?.parse::<$int>().ok())
                    .map(Self::from)
                    .ok_or(Self::Err::expected(concat!("one of", $(" ", $label),*)))
            }
        }
    };
}
