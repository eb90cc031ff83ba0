/* The files of a step whose lines are charged: those of the project, and not of its libraries. */
#pragma once

#include "capture/step.h"

/* It lasts as long as the step's arena. */
struct ownership own_code_of(const struct step *step);
/* Notes what each file with a charged line holds, so that no cost is shown against other text. */
void own_code_note_versions(const struct step *step, struct digest *digest);
