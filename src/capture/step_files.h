/* The files that a wrapped step reads and writes, as far as its command line tells. */
#pragma once

#include "capture/step.h"

/* Before it runs. */
void step_note_inputs(struct step *step);
/* After it has run, and its units are in the record. Also sets their outputs, and the record's. */
void step_note_results(struct step *step);
