/* Preloaded ahead of ibsim's library, this answers Mellanox's vendor MADs, which ibsim lets time out.
 *
 * It knows no layout but the framing. Each answer is a file in the folder $FIRMWARE:
 *   LID-general                   GeneralInfo
 *   LID-REGISTER-PORT-SELECTOR    a register, by its local port and its page or group, in hexadecimal
 * A device without the first stays silent. Each MAD that is sent is added to the file `sent` there.
 */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <endian.h>
#include <infiniband/umad.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* ibsim's descriptors start here. */
enum { FIRST_FAKE = 1024, MAD = 256, VENDOR_CLASS = 0x0a, DIRECTED_ROUTE = 0x81, PORT_INFO = 0x15 };
enum { CLASS_PORT_INFO = 0x01, GENERAL_INFO = 0x17, MEMORY = 0x50, ACCESS_REGISTER = 0x51 };
enum { PPCNT = 0x5008, PDDR = 0x5031, UNSUPPORTED = 0x0c, BAD_PARAMETER = 0x1c };

static FILE *open_file(const char *name, const char *mode)
{
	char path[4096];
	snprintf(path, sizeof path, "%s/%s", getenv("FIRMWARE"), name);
	return fopen(path, mode);
}

static int load(int lid, const char *what, unsigned char *to, size_t room)
{
	char name[64];
	snprintf(name, sizeof name, "%x-%s", lid, what);
	FILE *file = open_file(name, "r");
	if (!file)
		return 0;
	size_t size = fread(to, 1, room, file);
	fclose(file);
	return size > 0;
}

static int load_register(int lid, int id, unsigned char *bytes, size_t room)
{
	char what[32];
	int selector = id == PDDR ? bytes[7] : id == PPCNT ? bytes[3] : 0;
	snprintf(what, sizeof what, "%x-%x-%x", id, bytes[1], selector);
	return load(lid, what, bytes, room);
}

/* Returns the status, or -1 for silence. */
static int answer(int lid, unsigned char *mad)
{
	unsigned char general[MAD - 32] = { 0 };
	if (mad[1] != VENDOR_CLASS || !load(lid, "general", general, sizeof general))
		return -1;
	switch (mad[16] << 8 | mad[17]) {
	case GENERAL_INFO:
		memcpy(mad + 32, general, sizeof general);
		return 0;
	case ACCESS_REGISTER:
		if (mad[33])
			return 0; /* Nothing that is compared lies beyond the first block. */
		return load_register(lid, mad[22] << 8 | mad[23], mad + 36, MAD - 36) ? 0 : BAD_PARAMETER;
	case CLASS_PORT_INFO: /* vendstat begins with this, */
	case MEMORY: /* and mstflint with this. */
		return 0;
	default:
		return UNSUPPORTED;
	}
}

/* Real switches say in their PortInfo that they have a vendor class. Of ibsim's, only adapters do. */
static void advertise(unsigned char *mad)
{
	unsigned char *info = mad + 64, general[1];
	int is_port_info = mad[1] == DIRECTED_ROUTE && mad[16] == 0 && mad[17] == PORT_INFO;
	if (is_port_info && load(info[16] << 8 | info[17], "general", general, sizeof general))
		info[21] |= 0x10;
}

/* By the low byte of their transaction IDs. */
static struct {
	int lid;
	unsigned char mad[MAD];
} requests[256];

ssize_t write(int fd, const void *bytes, size_t count)
{
	ssize_t (*next)(int, const void *, size_t) = dlsym(RTLD_NEXT, "write");
	if (fd >= FIRST_FAKE) {
		const ib_user_mad_t *umad = bytes;
		requests[umad->data[15]].lid = be16toh(umad->addr.lid);
		memcpy(requests[umad->data[15]].mad, umad->data, MAD);
		FILE *sent = open_file("sent", "a");
		fwrite(umad->data, MAD, 1, sent);
		fclose(sent);
	}
	return next(fd, bytes, count);
}

ssize_t read(int fd, void *bytes, size_t count)
{
	ssize_t (*next)(int, void *, size_t) = dlsym(RTLD_NEXT, "read");
	ssize_t size = next(fd, bytes, count);
	ib_user_mad_t *umad = bytes;
	if (fd < FIRST_FAKE || size != sizeof *umad + MAD)
		return size;
	if (!umad->status) {
		advertise(umad->data);
		return size;
	}

	unsigned char mad[MAD];
	memcpy(mad, requests[umad->data[15]].mad, MAD);
	int status = answer(requests[umad->data[15]].lid, mad);
	if (status >= 0) {
		mad[3] = 0x81;
		mad[5] = status;
		memcpy(umad->data, mad, MAD);
		umad->status = 0;
	}
	return size;
}
