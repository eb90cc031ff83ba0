/* Runs a tool for btprof's own purposes, in a scratch folder, and keeps what it gives. */
#pragma once

#include "os/launch.h"

/* What one side job printed and made. */
struct product {
	struct outcome outcome;
	struct buf out, errors, object;
};

void side_job_init(struct launch *launch, struct arena *arena, const char *scratch,
                   const char *const *words, size_t count);
bool side_job_capture(struct launch *launch, struct arena *arena, struct product *product,
                      struct err *err);
/* The same, and `object` takes the file test.o, if the job made one. */
bool side_job_run(struct launch *launch, struct arena *arena, struct product *product,
                  struct err *err);
void product_release(struct product *product);
