/* Preloaded ahead of ibsim's library, this copies each MAD that a program sends to $RECORD_TO. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* ibsim's descriptors start here, and a write to one is a header followed by the MAD. */
enum { FIRST_FAKE = 1024, RECORD = 64 + 256 };

ssize_t write(int fd, const void *bytes, size_t count)
{
	static ssize_t (*next)(int, const void *, size_t);
	static FILE *copy;

	if (!next)
		next = dlsym(RTLD_NEXT, "write");
	if (fd >= FIRST_FAKE) {
		if (count != RECORD || (!copy && !(copy = fopen(getenv("RECORD_TO"), "w"))))
			abort();
		fwrite(bytes, RECORD, 1, copy);
	}
	return next(fd, bytes, count);
}
