/* Prints two capability bits, and the bytes of PortInfoExtended in each mode, by OpenSM's headers. */
#include <iba/ib_types.h>
#include <stdio.h>

int main(void)
{
	const ib_net16_t modes[] = {
		IB_PORT_EXT_NO_FEC_MODE_ACTIVE,
		IB_PORT_EXT_FIRE_CODE_FEC_MODE_ACTIVE,
		IB_PORT_EXT_RS_FEC_MODE_ACTIVE,
		IB_PORT_EXT_LOW_LATENCY_RS_FEC_MODE_ACTIVE,
	};
	printf("%x %x\n", cl_ntoh32(IB_PORT_CAP_HAS_VEND_CLS),
	       cl_ntoh16(IB_PORT_CAP2_IS_PORT_INFO_EXT_SUPPORTED));
	for (int mode = 0; mode < 4; mode++) {
		ib_port_info_ext_t info = {
			.cap_mask = IB_PORT_EXT_CAP_IS_FEC_MODE_SUPPORTED,
			.fec_mode_active = modes[mode],
		};
		for (size_t byte = 0; byte < sizeof info; byte++)
			printf("%d ", ((unsigned char *)&info)[byte]);
		printf("\n");
	}
}
