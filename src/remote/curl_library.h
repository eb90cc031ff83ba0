/* libcurl, loaded only when it is needed: linking it would slow the start of every compile. */
#pragma once

#include "base/err.h"

#ifdef HAVE_CURL
#define CURL_DISABLE_TYPECHECK
#include <curl/curl.h>

#define CURL_FUNCTIONS(X)                                                                          \
	X(easy_init)                                                                               \
	X(easy_reset)                                                                              \
	X(easy_setopt)                                                                             \
	X(easy_perform)                                                                            \
	X(easy_getinfo)                                                                            \
	X(easy_strerror)                                                                           \
	X(easy_cleanup)                                                                            \
	X(slist_append) X(slist_free_all) X(url) X(url_set) X(url_get) X(url_cleanup) X(free)

#undef curl_easy_setopt
#undef curl_easy_getinfo
#define CURL_MEMBER(name) __typeof__(curl_##name) *(name);
struct curl_library {
	CURL_FUNCTIONS(CURL_MEMBER)
};

bool curl_library_load(struct curl_library *curl, struct err *err);
#endif
