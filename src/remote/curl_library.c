#include "remote/curl_library.h"

#ifdef HAVE_CURL
#include <dlfcn.h>
#include <string.h>

static bool look_up(void *library, void *pointer, const char *symbol)
{
	void *address = dlsym(library, symbol);
	memcpy(pointer, &address, sizeof(address));
	return address;
}

bool curl_library_load(struct curl_library *curl, struct err *err)
{
	static const char *const names[] = {"libcurl.so.4", "libcurl-gnutls.so.4"};
	void *library = NULL;
	for (size_t i = 0; !library && i < COUNT_OF(names); i++)
		library = dlopen(names[i], RTLD_NOW);
	bool ok = library;
#define CURL_LOOK_UP(name) ok = ok && look_up(library, &curl->name, "curl_" #name);
	CURL_FUNCTIONS(CURL_LOOK_UP)
	return ok || err_set(err, "a URL needs libcurl 7.66 or later, which is not installed. On "
	                          "Debian: apt-get install libcurl4");
}
#endif
