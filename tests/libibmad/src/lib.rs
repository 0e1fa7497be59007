//! rdma-core's MAD codec, for tests and benches to compare ours with.
//!
//! It is loaded at run time. Linking it would tie every test to the real libibumad.

#![allow(unsafe_code)]

use std::ptr;
use std::sync::LazyLock;

pub use sys::*;

#[allow(missing_docs, nonstandard_style, unsafe_op_in_unsafe_fn, unnecessary_transmutes)]
#[allow(clippy::all, clippy::undocumented_unsafe_blocks)]
mod sys {
    include!(concat!(env!("OUT_DIR"), "/bindings.rs"));
}

/// The class of `ibping`. The header has it as a sum, which bindgen leaves out.
pub const PING_CLASS: MAD_CLASSES = IB_VENDOR_RANGE2_START_CLASS + 2;

/// Room for any field of any attribute.
pub type Bytes = [u8; 256];

/// The installed library.
pub fn library() -> &'static Libibmad {
    static LIBRARY: LazyLock<Libibmad> =
        // SAFETY: its initialisers have no preconditions, and the signatures are from its header.
        LazyLock::new(|| unsafe { Libibmad::new("libibmad.so.5") }.unwrap());
    &LIBRARY
}

/// The fields whose names start so, such as `IB_NODE_`.
pub fn fields(prefix: &str) -> Vec<MAD_FIELDS> {
    FIELDS.iter().filter(|(name, _)| name.starts_with(prefix)).map(|&(_, field)| field).collect()
}

/// PortInfo's fields, which are in two places of the list.
pub fn port_info_fields() -> Vec<MAD_FIELDS> {
    let extended_port_info = fields("IB_PORT_EXT_");
    fields("IB_PORT_").into_iter().filter(|field| !extended_port_info.contains(field)).collect()
}

/// PortCounters' fields, whose prefix many attributes share.
pub fn port_counters_fields() -> Vec<MAD_FIELDS> {
    (IB_PC_FIRST_F..IB_PC_LAST_F).chain([IB_PC_QP1_DROP_F]).collect()
}

impl Libibmad {
    /// Writes a field to the start of `value`: a native `u32` or `u64`, or else its bytes.
    #[inline]
    pub fn decode(&self, bytes: &Bytes, field: MAD_FIELDS, value: &mut Bytes) {
        assert!(field < IB_FIELD_LAST_);
        // SAFETY: the field exists, lies within a MAD's size, and is only read.
        unsafe {
            self.mad_decode_field(bytes.as_ptr().cast_mut(), field, value.as_mut_ptr().cast())
        }
    }

    /// Sets a field of at most 32 bits.
    pub fn set(&self, bytes: &mut Bytes, field: MAD_FIELDS, value: u32) {
        assert!(field < IB_FIELD_LAST_);
        // SAFETY: the field exists, and lies within a MAD's size.
        unsafe { self.mad_set_field(bytes.as_mut_ptr().cast(), 0, field, value) }
    }

    /// Encodes a directed-route SMP that has no data.
    #[inline]
    pub fn encode(&self, rpc: &mut ib_rpc_t, path: &mut ib_dr_path_t) -> Bytes {
        assert_eq!(rpc.mgtclass, IB_SMI_DIRECT_CLASS as i32);
        let mut mad = [0; 256];
        // SAFETY: the buffer holds a MAD, and this class reads no more than `rpc` and `path`.
        unsafe { self.mad_encode(mad.as_mut_ptr().cast(), rpc, path, ptr::null_mut()) };
        mad
    }

    /// What libibmad would hand to libibumad, given data that starts at `rpc.dataoffs`.
    pub fn build(
        &self,
        mut rpc: ib_rpc_t,
        mut to: ib_portid_t,
        data: &Bytes,
    ) -> (ib_mad_addr, Bytes) {
        #[repr(C)]
        struct Packet(ib_user_mad, Bytes);

        assert!((0..=64).contains(&rpc.dataoffs) && rpc.mgtclass != IB_CC_CLASS as i32);
        // A directed route follows the data.
        let end = if rpc.mgtclass == IB_SMI_DIRECT_CLASS as i32 { 128 } else { 256 };
        rpc.datasz = end - rpc.dataoffs;
        let mut packet = Packet(ib_user_mad::default(), [0; 256]);
        let (start, data) = (ptr::from_mut(&mut packet), data.as_ptr().cast_mut().cast());
        // SAFETY: the packet has room for either size of header and a MAD, and the data ends
        // within the MAD.
        unsafe {
            assert_eq!(
                self.mad_build_pkt(start.cast(), &mut rpc, &mut to, ptr::null_mut(), data),
                256
            );
            let mad = start.byte_add(self.umad_size()).cast::<Bytes>().read();
            (packet.0.addr, mad)
        }
    }
}
