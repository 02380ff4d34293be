/* What a program's signal handler needs of posix_pending.c. */
#pragma once

/* For a process that is about to end. It is safe in a signal handler. */
void e3_remove_pending_files(void);
