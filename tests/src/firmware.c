/* Preloaded ahead of ibsim's library, this answers Mellanox's vendor MADs, which ibsim lets time out.
 *
 * It knows no layout but the framing. Each answer is a file in the folder $FIRMWARE:
 *   LID-general                   GeneralInfo
 *   LID-REGISTER-PORT-SELECTOR    a register, by its local port and its page or group, in hexadecimal
 *   LID-hardware                  what mstflint reads of the chip's memory, to tell the model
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
enum { FIRST_FAKE = 1024, MAD = 256, VENDOR_CLASS = 0x0a };
enum { GENERAL_INFO = 0x17, MEMORY = 0x50, ACCESS_REGISTER = 0x51, REGISTER_IN_TLVS = 0xff52 };
enum { PPCNT = 0x5008, PLIB = 0x500a, PDDR = 0x5031, UNSUPPORTED = 0x0c, BAD_PARAMETER = 0x1c };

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
	fread(to, 1, room, file);
	fclose(file);
	return 1;
}

static int load_register(int lid, int id, unsigned char *bytes, size_t room)
{
	char what[32];
	int selector = id == PDDR ? bytes[7] : id == PPCNT ? bytes[3] : 0;
	snprintf(what, sizeof what, "%x-%x-%x", id, bytes[1], selector);
	return load(lid, what, bytes, room);
}

/* mstflint asks for many registers that no test is about. It gets its own request back. */
static void answer_tlvs(int lid, unsigned char *tlvs, size_t room)
{
	load_register(lid, tlvs[4] << 8 | tlvs[5], tlvs + 20, room - 20);
	tlvs[6] |= 0x80;
}

/* Returns the status, or -1 for silence. */
static int answer(int lid, unsigned char *mad)
{
	unsigned char general[MAD - 32];
	int attribute = mad[16] << 8 | mad[17], id = mad[22] << 8 | mad[23];
	if (!load(lid, "general", general, sizeof general))
		return -1;
	if (attribute == REGISTER_IN_TLVS) {
		int offset = mad[1] == VENDOR_CLASS ? 32 : 64;
		answer_tlvs(lid, mad + offset, mad[1] == VENDOR_CLASS ? MAD - 32 : 64);
		return 0;
	}
	if (mad[1] != VENDOR_CLASS)
		return -1;
	switch (attribute) {
	case GENERAL_INFO:
		load(lid, "general", mad + 32, MAD - 32);
		return 0;
	case MEMORY:
		load(lid, "hardware", mad + 32, MAD - 32);
		return 0;
	case ACCESS_REGISTER:
		/* Nothing that is compared lies beyond the first block. */
		return mad[33] || load_register(lid, id, mad + 36, MAD - 36) ? 0 : BAD_PARAMETER;
	default:
		return attribute == 1 ? 0 : UNSUPPORTED; /* vendstat wants ClassPortInfo. */
	}
}

/* By the low byte of their transaction IDs. What ibsim gives back has lost its address. */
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
	if (fd < FIRST_FAKE || size != sizeof *umad + MAD || !umad->status)
		return size;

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
