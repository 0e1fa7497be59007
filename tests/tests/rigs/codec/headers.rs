//! Each field that libibmad knows of the headers decodes to the same value in both.

use ibmad::wire::*;
use libibmad::*;

use super::agree;

/// Makes random bytes a MAD of a class.
fn mad(bytes: &mut Bytes, class: u32) -> Mad {
    library().set(bytes, IB_MAD_MGMTCLASS_F, class);
    Mad::from_bytes(bytes)
}

#[test]
fn common() {
    agree!(it = |bytes| mad(bytes, u32::from(bytes[1]) & 0x7f), fields("IB_MAD_");
        IB_MAD_BASEVER_F => it.header().base_version(),
        IB_MAD_MGMTCLASS_F => it.header().class(),
        IB_MAD_CLASSVER_F => it.header().class_version(),
        IB_MAD_RESPONSE_F => it.header().method().is_response(),
        IB_MAD_METHOD_F => it.header().method().0 & 0x7f,
        IB_MAD_STATUS_F => it.header().status(),
        IB_MAD_TRID_F => it.header().tid(),
        IB_MAD_ATTRID_F => it.header().attribute(),
        IB_MAD_ATTRMOD_F => it.header().modifier(),
        IB_MAD_MKEY_F => it.m_key(),
    );
}

#[test]
fn directed_route() {
    // libibmad gives whole arrays, so clear the entries that a route doesn't use.
    let smp = |bytes: &mut Bytes| {
        bytes[7] %= 64;
        let hops = usize::from(bytes[7]);
        for path in bytes[128..].chunks_mut(64) {
            path[0] = 0;
            path[hops + 1..].fill(0);
        }
        mad(bytes, IB_SMI_DIRECT_CLASS)
    };
    let entries = |path: Option<DrPath>| [&[0], path.unwrap().ports()].concat();
    agree!(it = |bytes| smp(bytes), fields("IB_DRSMP_");
        IB_DRSMP_DIRECTION_F => it.header().is_returning(),
        IB_DRSMP_STATUS_F => it.header().status(),
        IB_DRSMP_HOPPTR_F => it.header().class_specific() >> 8,
        IB_DRSMP_HOPCNT_F => it.path().unwrap().ports().len() as u8,
        IB_DRSMP_DRSLID_F => it.dr_lids()[0],
        IB_DRSMP_DRDLID_F => it.dr_lids()[1],
        IB_DRSMP_PATH_F => &entries(it.path())[..],
        IB_DRSMP_RPATH_F => &entries(it.return_path())[..],
    );
}

#[test]
fn subnet_administration() {
    let all = (IB_SA_MKEY_F..IB_SA_DATA_F).chain(fields("IB_SA_RMPP_"));
    agree!(it = |bytes| *SaHeader::of(bytes).unwrap(), all;
        IB_SA_RMPP_VERS_F => it.rmpp_version(),
        IB_SA_RMPP_TYPE_F => it.rmpp_type(),
        IB_SA_RMPP_RESP_F => it.rmpp_response_time(),
        IB_SA_RMPP_FLAGS_F => it.rmpp_flags(),
        IB_SA_RMPP_STATUS_F => it.rmpp_status(),
        IB_SA_RMPP_D1_F => it.segment(),
        IB_SA_RMPP_SEGNUM_F => it.segment(),
        IB_SA_RMPP_D2_F => it.payload_length(),
        IB_SA_RMPP_LEN_F => it.payload_length(),
        IB_SA_RMPP_NEWWIN_F => it.payload_length(),
        IB_SA_MKEY_F => it.sm_key(),
        IB_SA_ATTROFFS_F => it.attribute_offset(),
        IB_SA_COMPMASK_F => it.component_mask(),
    );
}

#[test]
fn each_class_has_its_data_in_its_place() {
    agree!(it = |bytes| mad(bytes, IB_SA_CLASS), [IB_SA_DATA_F]; IB_SA_DATA_F => it.data(),);
    agree!(it = |bytes| mad(bytes, IB_PERFORMANCE_CLASS), [IB_GS_DATA_F]; IB_GS_DATA_F => it.data(),);
    agree!(it = |bytes| mad(bytes, PING_CLASS), fields("IB_VEND2_");
        IB_VEND2_OUI_F => it.oui().unwrap().iter().fold(0, |oui, &byte| oui << 8 | u32::from(byte)),
        IB_VEND2_DATA_F => it.data(),
    );
    for class in [Class::SMP_LID, Class::SMP_DIRECTED] {
        assert_eq!(class.data_offset(), IB_SMP_DATA_OFFS as usize);
    }
}
