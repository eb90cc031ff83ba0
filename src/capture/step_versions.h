/* What a compile's files held, and which of them made it run. */
#pragma once

#include "capture/step.h"

/*
 * The last thing to do to a record. It charges each unit's time to those of its files that were
 * newer than its previous output, and notes the versions of its files and of its output.
 */
void step_note_versions(struct step *step);
