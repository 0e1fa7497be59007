/* The transport's limit: replay FILE WINDOW sends recorded SMPs, and does nothing with a reply. */
#include <infiniband/umad.h>
#include <stdio.h>
#include <stdlib.h>

enum { MAD = 256, DIRECTED = 0x81, PERMISSIVE = 0xffff };

int main(int argc, char **argv)
{
	FILE *smps = argc == 3 ? fopen(argv[1], "r") : NULL;
	if (!smps || umad_init())
		return 2;
	int port = umad_open_port(NULL, 0), agent = umad_register(port, DIRECTED, 1, 0, NULL);
	int window = atoi(argv[2]), in_flight = 0;
	void *out = calloc(1, umad_size() + MAD), *in = calloc(1, umad_size() + MAD);

	umad_set_addr(out, PERMISSIVE, 0, 0, 0);
	for (;;) {
		for (; in_flight < window && fread(umad_get_mad(out), MAD, 1, smps); in_flight++)
			if (umad_send(port, agent, out, MAD, 500, 0))
				return 1;
		if (!in_flight--)
			return puts("done") == EOF;
		int length = MAD;
		if (umad_recv(port, in, &length, 1000) < 0 || umad_status(in))
			return 1;
	}
}
