#pragma once

/* What the build tool looks at from now on is no prerequisite of its latest object. */
void prerequisites_end(void);
