/* The processes of os.h, for Windows. */
#include "base/os.h"

#ifdef _WIN32

#include "base/os/windows_calls.h"

#include <errno.h>
#include <fcntl.h>
#include <io.h>
#include <psapi.h>
#include <stdlib.h>
#include <string.h>

enum {
    POLL_MILLISECONDS = 50,
    STANDARD_STREAMS = 3
};

/* Quoted as the C library's parser expects: backslashes are doubled only before a quote. */
static wchar_t *command_line(const char *const *arguments) {
    size_t size = 1;
    for (const char *const *each = arguments; *each; each++)
        size += 2 * strlen(*each) + sizeof "\"\"";
    char *line = calloc(size, 1), *end = line;
    for (; line && *arguments; arguments++) {
        *end++ = '"';
        for (const char *at = *arguments; *at; at++) {
            char after_backslashes = at[strspn(at, "\\")];
            if (after_backslashes == '"' || !after_backslashes)
                *end++ = '\\';
            *end++ = *at;
        }
        *end++ = '"';
        *end++ = ' ';
    }
    wchar_t *wide = line ? e3_widen(line) : NULL;
    free(line);
    return wide;
}

/* A handle that a child can inherit, of the stream, or of nothing. */
static HANDLE for_child(FILE *stream) {
    SECURITY_ATTRIBUTES inherited = {sizeof inherited, NULL, TRUE};
    HANDLE self = GetCurrentProcess(), copy = INVALID_HANDLE_VALUE;
    if (!stream)
        return CreateFileW(L"NUL", GENERIC_READ | GENERIC_WRITE, FILE_SHARE_READ | FILE_SHARE_WRITE,
                           &inherited, OPEN_EXISTING, 0, NULL);
    DuplicateHandle(self, (HANDLE)_get_osfhandle(_fileno(stream)), self, &copy, 0, TRUE,
                    DUPLICATE_SAME_ACCESS);
    return copy;
}

/* The child inherits its three streams, and none of the host's handles. NULL if it fails. */
static HANDLE spawn(const e3_child *child) {
    SIZE_T size = 0;
    InitializeProcThreadAttributeList(NULL, 1, 0, &size);
    HANDLE streams[] = {for_child(child->input), for_child(child->output), for_child(NULL)};
    STARTUPINFOEXW start = {{.cb = sizeof start,
                             .dwFlags = STARTF_USESTDHANDLES,
                             .hStdInput = streams[0],
                             .hStdOutput = streams[1],
                             .hStdError = streams[2]},
                            malloc(size)};
    wchar_t *program = e3_widen(child->arguments[0]), *line = command_line(child->arguments);
    PROCESS_INFORMATION made = {0};
    if (program && line && start.lpAttributeList &&
        InitializeProcThreadAttributeList(start.lpAttributeList, 1, 0, &size)) {
        if (UpdateProcThreadAttribute(start.lpAttributeList, 0, PROC_THREAD_ATTRIBUTE_HANDLE_LIST,
                                      streams, sizeof streams, NULL, NULL) &&
            CreateProcessW(program, line, NULL, NULL, TRUE,
                           EXTENDED_STARTUPINFO_PRESENT | DETACHED_PROCESS, NULL, NULL,
                           &start.StartupInfo, &made))
            CloseHandle(made.hThread);
        else
            e3_windows_failure();
        DeleteProcThreadAttributeList(start.lpAttributeList);
    }
    for (int i = 0; i < STANDARD_STREAMS; i++)
        CloseHandle(streams[i]);
    free(start.lpAttributeList);
    free(program);
    free(line);
    return made.hProcess;
}

/* The child moves the handle behind the stream's back, so both are put at the start. */
static bool restart(FILE *stream) {
    return !stream || (!fseeko(stream, 0, SEEK_SET) && !_lseeki64(_fileno(stream), 0, SEEK_SET));
}

e3_child_end e3_run_child(const e3_child *child) {
    HANDLE process = restart(child->input) ? spawn(child) : NULL;
    if (!process)
        return E3_CHILD_NOT_STARTED;
    bool is_cancelled = false;
    while (WaitForSingleObject(process, POLL_MILLISECONDS) == WAIT_TIMEOUT)
        if (!is_cancelled && child->is_cancelled && child->is_cancelled(child->user))
            is_cancelled = TerminateProcess(process, EXIT_FAILURE);
    DWORD ending = EXIT_FAILURE;
    GetExitCodeProcess(process, &ending);
    CloseHandle(process);
    (void)restart(child->input);
    (void)restart(child->output);
    return is_cancelled                  ? E3_CHILD_CANCELLED
           : ending == E3_EXIT_TIMED_OUT ? E3_CHILD_TIMED_OUT
           : ending                      ? E3_CHILD_FAILED
                                         : E3_CHILD_SUCCEEDED;
}

static void CALLBACK time_out(void *context, BOOLEAN fired) {
    (void)context, (void)fired;
    TerminateProcess(GetCurrentProcess(), E3_EXIT_TIMED_OUT);
}

static LONG WINAPI crash_silently(EXCEPTION_POINTERS *exception) {
    (void)exception;
    return TerminateProcess(GetCurrentProcess(), EXIT_FAILURE);
}

void e3_limit_process(uint64_t bytes, unsigned seconds) {
    static HANDLE job, timer;
    static JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits;
    static ULONGLONG deadline;
    if (!deadline) {
        SetUnhandledExceptionFilter(crash_silently);
        PROCESS_MEMORY_COUNTERS used = {0};
        GetProcessMemoryInfo(GetCurrentProcess(), &used, sizeof used);
        limits.BasicLimitInformation.LimitFlags = JOB_OBJECT_LIMIT_PROCESS_MEMORY;
        limits.ProcessMemoryLimit = used.PagefileUsage;
        job = CreateJobObjectW(NULL, NULL);
        AssignProcessToJobObject(job, GetCurrentProcess());
        deadline = GetTickCount64();
    }
    SIZE_T room = SIZE_MAX / 2 - limits.ProcessMemoryLimit;
    limits.ProcessMemoryLimit += bytes < room ? bytes : room;
    SetInformationJobObject(job, JobObjectExtendedLimitInformation, &limits, sizeof limits);

    deadline += 1000ULL * seconds;
    ULONGLONG now = GetTickCount64(), left = deadline > now ? deadline - now : 0;
    if (timer)
        DeleteTimerQueueTimer(NULL, timer, NULL);
    CreateTimerQueueTimer(&timer, NULL, time_out, NULL, left < INT_MAX ? (DWORD)left : INT_MAX, 0,
                          0);
}

/* The console outlives the program, so it gets its code page back. */
static UINT consoles_code_page;

static void restore_console(void) {
    (void)fflush(NULL);
    SetConsoleOutputCP(consoles_code_page);
}

/* The C library's own parser, which expands wildcards as the shells of Windows do not. */
int e3_wide_arguments(int *argc, wchar_t ***argv, wchar_t ***environment, int expands,
                      int *mode) __asm__("__wgetmainargs");

void e3_begin_program(int *argc, char ***argv) {
    wchar_t **wide, **environment;
    char **narrow = e3_wide_arguments(argc, &wide, &environment, TRUE, &(int){0})
                        ? NULL
                        : calloc((size_t)*argc + 1, sizeof *narrow);
    for (int i = 0; narrow && i < *argc; i++)
        if (!(narrow[i] = e3_narrow(wide[i])))
            exit(EXIT_FAILURE);
    if (!(*argv = narrow))
        exit(EXIT_FAILURE);
    for (int descriptor = 0; descriptor < STANDARD_STREAMS; descriptor++)
        _setmode(descriptor, _O_BINARY);

    consoles_code_page = GetConsoleOutputCP();
    if (consoles_code_page && SetConsoleOutputCP(CP_UTF8))
        (void)atexit(restore_console);
    DWORD mode;
    HANDLE console = GetStdHandle(STD_ERROR_HANDLE);
    if (GetConsoleMode(console, &mode)) /* for the progress bar */
        SetConsoleMode(console, mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING);
}

#endif
