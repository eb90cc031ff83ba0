/* Reads the start of a program's file, to tell whether the tracer is harmless inside it. */
#pragma once

#include "preload/process_format.h"

#include <stdbool.h>

/* A script is judged by its interpreter. */
enum opacity program_opacity(const char *path);
/* Is a sanitizer's runtime among these file names? */
bool program_names_sanitizer(const char *libraries);
