/*
 * Infers the lines that Clang's trace leaves out: who asked for an instantiation that was put off
 * to the end of the file, and who needs a function that the back end works on. The evidence is
 * that instantiations are done in the order in which they were asked for, that a member is asked
 * for only after its class is instantiated, and that the source mentions a name.
 */
#pragma once

#include "profile/own_words.h"

struct guess {
	uint32_t origin; /* a place; 0 if there is no evidence */
	uint32_t request;
	uint32_t shared_with; /* a later line that names the same function; or 0 */
};

struct known_instance {
	const char *name;
	struct guess guess;
	uint32_t previous; /* of the same template: index + 1 */
};

/* Set `words.profile`, and zero the rest. */
struct guesser {
	struct own_words words;
	VEC(struct known_instance) instances;
	MAP(uint32_t) last_by_template; /* index + 1 */
	MAP(uint32_t) first_by_class;   /* by class, by its template, and by namespace: likewise */
	MAP(struct guess) functions;
	uint32_t earliest, previous; /* places: where the next request can be, and the last was */
	struct buf name;
};

/* For each instantiation and function, before `words` are read. */
void guesser_expect(struct guesser *guesser, const char *name);
/* For each instantiation, in order of time. `name` is borrowed. */
void guesser_note_instance(struct guesser *guesser, const char *name, struct guess guess);
/* The place that asked for an instantiation while `file` was read. */
uint32_t guesser_immediate(struct guesser *guesser, const char *name, uint32_t file);
/* The same for one that was put off. `declared_in` may be 0. */
uint32_t guesser_deferred(struct guesser *guesser, const char *name, uint32_t declared_in);
/* The next line after `place` that names the function, if `place` does; or 0. */
uint32_t guesser_next_use(struct guesser *guesser, const char *name, uint32_t place);
struct guess guesser_function(struct guesser *guesser, uint32_t name);
void guesser_release(struct guesser *guesser);
