/* Reads a register through mstflint's library: DEVICE ID FILE. The file has the request, and gets
 * the reply. This is the one call there that reads by a Get; the others prefer a Set.
 */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { GET = 1, SIZE = 256 };

void *mopen(const char *device);
int mclose(void *handle);
int mib_send_gmp_access_reg_mad(void *handle, void *bytes, int size, int id, int method, int *status);

/* The library's settings, which say where the keys are, come from the test's folder. */
FILE *fopen(const char *path, const char *mode)
{
	FILE *(*next)(const char *, const char *) = dlsym(RTLD_NEXT, "fopen");
	return next(strcmp(path, "/etc/mft/mft.conf") ? path : "mft.conf", mode);
}

int main(int count, char **arguments)
{
	/* The library reads past the size that it is given. */
	unsigned bytes[SIZE] = { 0 };
	int status = 0;
	FILE *file = fopen(arguments[3], "r+");
	void *handle = mopen(arguments[1]);
	if (!file || !handle || !fread(bytes, 1, SIZE, file))
		return 2;
	int failed = mib_send_gmp_access_reg_mad(handle, bytes, SIZE, atoi(arguments[2]), GET, &status);
	mclose(handle);
	rewind(file);
	fwrite(bytes, 1, SIZE, file);
	return failed || status;
}
