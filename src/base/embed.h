/* Builds a file into the program. */
#pragma once

/*
 * Defines the bytes `name` to `name_end`, which a NUL follows. `path` is found with -Wa,-I. The
 * names are global, since -flto may put their users in other objects.
 */
#define EMBED_FILE(name, path)                                                                     \
	__asm__(".pushsection .rodata\n.globl " #name ", " #name "_end\n.hidden " #name ", " #name \
	        "_end\n" #name ":\n.incbin \"" path "\"\n" #name "_end:\n.byte 0\n.popsection\n"); \
	extern const char(name)[] __attribute__((visibility("hidden")));                           \
	extern const char name##_end[] __attribute__((visibility("hidden")))
