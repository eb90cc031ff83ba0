/*
 * A whole build as one HTML page. It asks the same queries as the commands and shows them through
 * the same views, as packed JSON, which the scripts in web/ draw. web/data.js describes that data.
 */
#pragma once

#include "base/progress.h"
#include "diff/diff.h"

/* Fills `html`. `diff` may be NULL. */
bool report_make(const struct chosen_build *chosen, const struct diff *diff,
                 struct progress *progress, struct buf *html, struct err *err);
