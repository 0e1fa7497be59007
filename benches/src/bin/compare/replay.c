/* The transport's limit: replay FILE WINDOW sends recorded MADs, and does nothing with a reply. */
#include <infiniband/umad.h>
#include <stdio.h>
#include <stdlib.h>

enum { MAD = 256, DIRECTED = 0x81, SA = 0x03, PERF = 0x04, PERF_WINDOW = 128 };

static int port, in_flight;
static void *in;

static void wait_until_below(int window)
{
	for (; in_flight >= window; in_flight--) {
		int length = MAD;
		if (umad_recv(port, in, &length, 1000) < 0 || umad_status(in))
			exit(1);
	}
}

int main(int argc, char **argv)
{
	FILE *mads = argc == 3 ? fopen(argv[1], "r") : NULL;
	if (!mads || umad_init())
		return 2;
	port = umad_open_port(NULL, 0);
	int smp = umad_register(port, DIRECTED, 1, 0, NULL), smp_window = atoi(argv[2]);
	int perf = umad_register(port, PERF, 1, 0, NULL), sa = umad_register(port, SA, 2, 0, NULL);
	void *out = calloc(1, umad_size() + MAD);
	in = calloc(1, umad_size() + MAD);

	for (; fread(out, umad_size() + MAD, 1, mads); in_flight++) {
		int class = ((uint8_t *)umad_get_mad(out))[1];
		int agent = class == DIRECTED ? smp : class == SA ? sa : perf;
		wait_until_below(class == PERF ? PERF_WINDOW : smp_window);
		if (umad_send(port, agent, out, MAD, 500, 0))
			return 1;
	}
	wait_until_below(1);
	return puts("done") == EOF;
}
