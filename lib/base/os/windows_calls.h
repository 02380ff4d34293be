/* What the Windows files share. */
#pragma once

#define WIN32_LEAN_AND_MEAN
#include <windows.h>

#include <stdbool.h>

/* The exit status of a child that ran out of time. */
#define E3_EXIT_TIMED_OUT ERROR_TIMEOUT

/* Between UTF-8 and Windows' own text. To be freed, or NULL. */
wchar_t *e3_widen(const char *text);
char *e3_narrow(const wchar_t *text);

/* Sets errno from Windows' last error, and returns false. */
bool e3_windows_failure(void);
