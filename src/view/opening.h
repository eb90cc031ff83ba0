/* The first sentence of `show`, and the table of what a TU or line went on. */
#pragma once

#include "view/drill.h"

/* "a.cpp is 40% of the build; 80% of that is …". */
void opening_add_sentence(const struct drill_view *view);
void opening_add_parts(const struct drill_view *view);
