/* A libibumad for hosts that no simulator can stage.
 *
 * STAND_IN_PORTS lists their ports, as "DEVICE/NUMBER:GUID:TRAITS ...". The traits are:
 *   flagged     CapabilityMask says that the port has no SMI
 *   no-qp0      registering for SMPs fails
 *   no-qp1      registering for any other class fails
 *   mute        SMPs time out
 *   refuses     sending an SMP fails, as on an mlx5 function without SMI
 *   down        there is no link
 *   unmapped    the library finds no umad device for it
 *   unreadable  reading the device fails
 *
 * Each request is answered a little later, with text that says how it left.
 */
#include <endian.h>
#include <errno.h>
#include <infiniband/umad.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

enum { MAD = 256, HEADER = 24, DATA = 64 };

static struct port {
	char device[UMAD_CA_NAME_LEN], traits[64];
	int number, guid;
	int fds[2]; /* The caller's end and ours, while the port is open. */
} ports[16];
static int count;

struct reply {
	int fd;
	size_t size;
	unsigned char bytes[sizeof(ib_user_mad_t) + MAD];
};

#define EACH(port) for (struct port *port = ports; port < ports + count; port++)

static int has(const struct port *port, const char *trait) { return !!strstr(port->traits, trait); }

static int is_smp(int class) { return class == 0x01 || class == 0x81; }

static int fail(int cause, int code)
{
	errno = cause;
	return -code;
}

static struct port *named(const char *device, int number)
{
	EACH(port) if (!strcmp(port->device, device) && port->number == number) return port;
	abort();
}

static struct port *opened(int fd)
{
	EACH(port) if (port->fds[0] == fd) return port;
	abort();
}

int umad_init(void)
{
	const char *text = getenv("STAND_IN_PORTS");
	int used;
	for (struct port *port = ports; sscanf(text, " %19[^/]/%d:%d:%63s%n", port->device,
					       &port->number, &port->guid, port->traits, &used) == 4;
	     port++, count++)
		text += used;
	return 0;
}

struct umad_device_node *umad_get_ca_device_list(void)
{
	static struct umad_device_node nodes[16];
	struct umad_device_node *head = NULL;
	EACH(port) if (port->number == 1) {
		nodes[port - ports] = (struct umad_device_node){ head, port->device };
		head = &nodes[port - ports];
	}
	errno = 0;
	return head;
}

void umad_free_ca_device_list(struct umad_device_node *head) {}

/* Like the real one, it makes up a device if there is none. */
int umad_get_cas_names(char names[][UMAD_CA_NAME_LEN], int max)
{
	int found = 0;
	EACH(port) if (port->number == 1 && found < max) strcpy(names[found++], port->device);
	if (!found)
		strcpy(names[found++], "mthca0");
	return found;
}

int umad_get_port(const char *device, int number, umad_port_t *out)
{
	static uint16_t pkeys[] = { 0x8001, 0xffff };
	struct port *port = named(device, number);
	int down = has(port, "down"), routed = !down && !has(port, "no-qp1");
	*out = (umad_port_t){
		.portnum = number,
		.base_lid = routed ? 5 : 0,
		.sm_lid = routed ? 1 : 0,
		.state = down ? 1 : 4,
		.phys_state = down ? 2 : 5,
		.capmask = htobe32(has(port, "flagged") ? 0x400 : 0),
		.port_guid = htobe64(port->guid),
		.pkeys_size = 2,
		.pkeys = pkeys,
		.link_layer = "InfiniBand",
	};
	return 0;
}

int umad_release_port(umad_port_t *port) { return 0; }

int umad_get_ca(const char *device, umad_ca_t *ca)
{
	if (has(named(device, 1), "unreadable"))
		return fail(EIO, EIO);
	*ca = (umad_ca_t){ .node_type = 1 };
	EACH(port) if (!strcmp(port->device, device)) {
		ca->ports[port->number] = malloc(sizeof(umad_port_t));
		umad_get_port(device, port->number, ca->ports[port->number]);
		ca->numports++;
	}
	return 0;
}

int umad_release_ca(umad_ca_t *ca)
{
	for (int number = 0; number < UMAD_CA_MAX_PORTS; number++)
		free(ca->ports[number]);
	return 0;
}

int umad_open_port(const char *device, int number)
{
	struct port *port = named(device, number);
	if (has(port, "unmapped"))
		return -EINVAL;
	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_NONBLOCK, 0, port->fds))
		return -EIO;
	return port->fds[0];
}

int umad_close_port(int fd)
{
	opened(fd)->fds[0] = -1;
	return close(fd);
}

int umad_get_fd(int fd) { return fd; }

size_t umad_size(void) { return sizeof(ib_user_mad_t); }

/* An agent's ID names its descriptor and class, so that a mix-up shows. */
int umad_register(int fd, int class, int version, uint8_t rmpp, long methods[16 / sizeof(long)])
{
	if (has(opened(fd), is_smp(class) ? "no-qp0" : "no-qp1"))
		return fail(EPROTONOSUPPORT, EPERM);
	return fd << 8 | class;
}

int umad_register_oui(int fd, int class, uint8_t rmpp, uint8_t oui[3], long methods[16 / sizeof(long)])
{
	return umad_register(fd, class, 1, rmpp, methods);
}

static void *deliver(void *argument)
{
	struct reply *reply = argument;
	usleep(2000);
	send(reply->fd, reply->bytes, reply->size, MSG_NOSIGNAL);
	free(reply);
	return NULL;
}

int umad_send(int fd, int agent, void *request, int length, int timeout, int retries)
{
	struct port *port = opened(fd);
	const unsigned char *asked = ((ib_user_mad_t *)request)->data;
	int class = asked[1], leaves_by_another = class == 0x81 && asked[7] && asked[129] != port->number;
	if (agent != (fd << 8 | class) || length != MAD || !timeout || leaves_by_another)
		return fail(EINVAL, EIO);
	if (is_smp(class) && has(port, "refuses"))
		return fail(EINVAL, EIO);

	struct reply *reply = malloc(sizeof *reply);
	*reply = (struct reply){ port->fds[1], sizeof reply->bytes };
	ib_user_mad_t *umad = memcpy(reply->bytes, request, reply->size);
	if (is_smp(class) && has(port, "mute")) {
		umad->status = ETIMEDOUT;
		reply->size = umad_size() + HEADER;
	} else {
		ib_mad_addr_t to = umad->addr;
		umad->data[3] |= 0x80;
		umad->data[4] |= class == 0x81 ? 0x80 : 0;
		snprintf((char *)umad->data + DATA, 64, "%s/%d lid %x qp %x qkey %x sl %d pkey %d",
			 port->device, port->number, be16toh(to.lid), be32toh(to.qpn),
			 be32toh(to.qkey), to.sl, to.pkey_index);
	}
	pthread_t thread;
	return pthread_create(&thread, NULL, deliver, reply) || pthread_detach(thread) ? -EIO : 0;
}

int umad_recv(int fd, void *umad, int *length, int timeout)
{
	ssize_t size = recv(fd, umad, umad_size() + *length, 0);
	if (size < 0)
		return -errno;
	*length = size - umad_size();
	return 0;
}
