/* A progress bar on standard error. It shows on a terminal only, once the work has taken a while.
 * One thread uses it at a time. */
#pragma once

/* An e3sym_progress_fn that never cancels. It does not read `user`. */
int show_progress(void *user, const char *stage, double done);

/* Call it before printing anything else. */
void clear_progress(void);
