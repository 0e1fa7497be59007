//! Each field that libibmad knows of the SA's records decodes to the same value in both.

use ibmad::wire::*;
use libibmad::*;

use super::agree;

#[test]
fn node_record() {
    agree!(it: NodeRecord, fields("IB_SA_NR_");
        IB_SA_NR_LID_F => it.lid(),
        IB_SA_NR_BASEVER_F => it.info().base_version(),
        IB_SA_NR_CLASSVER_F => it.info().class_version(),
        IB_SA_NR_TYPE_F => it.info().kind(),
        IB_SA_NR_NPORTS_F => it.info().num_ports(),
        IB_SA_NR_SYSTEM_GUID_F => it.info().system_guid(),
        IB_SA_NR_GUID_F => it.info().node_guid(),
        IB_SA_NR_PORT_GUID_F => it.info().port_guid(),
        IB_SA_NR_PARTITION_CAP_F => it.info().partition_cap(),
        IB_SA_NR_DEVID_F => it.info().device_id(),
        IB_SA_NR_REVISION_F => it.info().revision(),
        IB_SA_NR_LOCAL_PORT_F => it.info().local_port(),
        IB_SA_NR_VENDORID_F => it.info().vendor_id(),
        IB_SA_NR_NODEDESC_F => it.description().bytes(),
    );
}

#[test]
fn path_record() {
    agree!(it: PathRecord, fields("IB_SA_PR_");
        IB_SA_PR_DGID_F => it.dgid(),
        IB_SA_PR_SGID_F => it.sgid(),
        IB_SA_PR_DLID_F => it.dlid(),
        IB_SA_PR_SLID_F => it.slid(),
        IB_SA_PR_NPATH_F => it.num_paths(),
        IB_SA_PR_SL_F => it.sl(),
    );
}

#[test]
fn mc_member_record() {
    agree!(it: McMemberRecord, fields("IB_SA_MCM_");
        IB_SA_MCM_MGID_F => it.mgid(),
        IB_SA_MCM_PORTGID_F => it.port_gid(),
        IB_SA_MCM_QKEY_F => it.qkey(),
        IB_SA_MCM_MLID_F => it.mlid(),
        IB_SA_MCM_SL_F => it.sl(),
        IB_SA_MCM_MTU_F => it.mtu(),
        IB_SA_MCM_RATE_F => it.rate(),
        IB_SA_MCM_TCLASS_F => it.traffic_class(),
        IB_SA_MCM_PKEY_F => it.pkey(),
        IB_SA_MCM_FLOW_LABEL_F => it.flow_label(),
        IB_SA_MCM_JOIN_STATE_F => it.join_state(),
        IB_SA_MCM_PROXY_JOIN_F => it.proxy_join(),
    );
}
