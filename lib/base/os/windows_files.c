/* The files, streams and text of os.h, for Windows. Only its wide calls reach every name, and a
 * stream is made from a handle, since the C library cannot open a folder or share a file's name. */
#include "base/os.h"

#ifdef _WIN32

#include "base/os/windows_calls.h"

#include <errno.h>
#include <fcntl.h>
#include <io.h>
#include <locale.h>
#include <stdlib.h>
#include <string.h>

enum {
    LONGEST_PATH = 32768,
    NAME_ROOM = 64,
    MOST_NAMES = 10000,
    SHARE_ALL = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE
};

bool e3_windows_failure(void) {
    static const struct {
        DWORD code;
        int number;
    } causes[] = {{ERROR_FILE_NOT_FOUND, ENOENT},
                  {ERROR_PATH_NOT_FOUND, ENOENT},
                  {ERROR_INVALID_DRIVE, ENOENT},
                  {ERROR_BAD_NETPATH, ENOENT},
                  {ERROR_ACCESS_DENIED, EACCES},
                  {ERROR_SHARING_VIOLATION, EBUSY},
                  {ERROR_WRITE_PROTECT, EROFS},
                  {ERROR_FILE_EXISTS, EEXIST},
                  {ERROR_ALREADY_EXISTS, EEXIST},
                  {ERROR_DIRECTORY, ENOTDIR},
                  {ERROR_DISK_FULL, ENOSPC},
                  {ERROR_NOT_ENOUGH_MEMORY, ENOMEM},
                  {ERROR_OUTOFMEMORY, ENOMEM},
                  {ERROR_INVALID_NAME, EINVAL},
                  {ERROR_BAD_EXE_FORMAT, ENOEXEC},
                  {ERROR_NO_UNICODE_TRANSLATION, EILSEQ},
                  {ERROR_FILENAME_EXCED_RANGE, ENAMETOOLONG}};
    DWORD code = GetLastError();
    errno = EIO;
    for (size_t i = 0; i < sizeof causes / sizeof *causes; i++)
        errno = causes[i].code == code ? causes[i].number : errno;
    return false;
}

/* ---- Text ---- */

wchar_t *e3_widen(const char *text) {
    int count = MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, text, -1, NULL, 0);
    wchar_t *wide = count || e3_windows_failure() ? calloc((size_t)count, sizeof *wide) : NULL;
    if (wide)
        MultiByteToWideChar(CP_UTF8, 0, text, -1, wide, count);
    return wide;
}

char *e3_narrow(const wchar_t *text) {
    int count = WideCharToMultiByte(CP_UTF8, 0, text, -1, NULL, 0, NULL, NULL);
    char *narrow = malloc((size_t)count);
    if (narrow)
        WideCharToMultiByte(CP_UTF8, 0, text, -1, narrow, count, NULL, NULL);
    return narrow;
}

size_t e3_utf16_to_utf8(const char *utf16, size_t bytes, char *utf8) {
    errno = EILSEQ;
    wchar_t *wide = bytes % 2 || bytes / 2 * 3 > INT_MAX ? NULL : malloc(bytes);
    if (!wide)
        return SIZE_MAX;
    int count = (int)(bytes / 2) - 1;
    memcpy(wide, utf16 + 2, bytes - 2);
    for (int i = 0; *utf16 == '\xfe' && i < count; i++)
        wide[i] = __builtin_bswap16(wide[i]);
    int length = WideCharToMultiByte(CP_UTF8, WC_ERR_INVALID_CHARS, wide, count, utf8, 3 * count,
                                     NULL, NULL);
    free(wide);
    return length || !count ? (size_t)length : SIZE_MAX;
}

/* This C library has one locale for all threads. But mingw-w64's printf and strtod, which are
 * linked in, take their decimal mark from localeconv, and the link leads them here instead. */
struct lconv *e3_localeconv(void) __asm__("__wrap_localeconv");
struct lconv *e3_localeconv(void) {
    static struct lconv plain = {.decimal_point = ".", .thousands_sep = "", .grouping = ""};
    return &plain;
}

void *e3_enter_c_locale(void) {
    return e3_localeconv();
}

void e3_leave_c_locale(void *hosts) {
    (void)hosts;
}

void e3_advise_huge_pages(void *block, size_t size) {
    (void)block, (void)size;
}

void e3_advise_huge_range(void *start, size_t size) {
    (void)start, (void)size;
}

/* ---- Paths ---- */

/* From the root, and with the prefix that lifts the limit of 260 characters. `name` is added. */
static wchar_t *long_path(const char *path, const wchar_t *name) {
    wchar_t *given = e3_widen(path);
    DWORD count = given ? GetFullPathNameW(given, 0, NULL, NULL) : 0;
    errno = given && !count ? ENOENT : errno;
    wchar_t *made = count ? calloc(count + 2 * NAME_ROOM, sizeof *made) : NULL;
    if (made) {
        wchar_t *full = made + NAME_ROOM;
        GetFullPathNameW(given, count, full, NULL);
        bool is_remote = !wcsncmp(full, L"\\\\", 2);
        bool has_prefix = is_remote && (full[2] == '?' || full[2] == '.') && full[3] == '\\';
        wcscpy(made, has_prefix ? L"" : is_remote ? L"\\\\?\\UNC" : L"\\\\?\\");
        full += is_remote && !has_prefix;
        memmove(made + wcslen(made), full, (wcslen(full) + 1) * sizeof *full);
        wcscat(made, name + (*name == '\\' && made[wcslen(made) - 1] == '\\'));
    }
    free(given);
    return made;
}

static HANDLE open_handle(const char *path, DWORD access) {
    wchar_t *wide = long_path(path, L"");
    if (!wide)
        return INVALID_HANDLE_VALUE;
    HANDLE handle =
        CreateFileW(wide, access, SHARE_ALL, NULL, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS, NULL);
    if (handle == INVALID_HANDLE_VALUE)
        e3_windows_failure();
    free(wide);
    return handle;
}

static HANDLE handle_of(FILE *stream) {
    return (HANDLE)_get_osfhandle(_fileno(stream));
}

/* Takes over the handle, also if it fails. */
static FILE *stream_of(HANDLE handle, const char *mode) {
    if (handle == INVALID_HANDLE_VALUE)
        return NULL;
    int descriptor = _open_osfhandle((intptr_t)handle, _O_BINARY | _O_NOINHERIT);
    FILE *stream = descriptor < 0 ? NULL : _fdopen(descriptor, mode);
    if (descriptor < 0)
        CloseHandle(handle);
    else if (!stream)
        _close(descriptor);
    return stream;
}

static e3_path_info described(HANDLE handle) {
    DWORD type = GetFileType(handle);
    if (type != FILE_TYPE_DISK)
        return (e3_path_info){.kind = type == FILE_TYPE_PIPE ? E3_PATH_PIPE : E3_PATH_DEVICE};
    BY_HANDLE_FILE_INFORMATION about;
    if (!GetFileInformationByHandle(handle, &about) && !e3_windows_failure())
        return (e3_path_info){0};
    return (e3_path_info){
        about.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY ? E3_PATH_FOLDER : E3_PATH_FILE,
        (uint64_t)about.nFileSizeHigh << 32 | about.nFileSizeLow, about.dwVolumeSerialNumber,
        (uint64_t)about.nFileIndexHigh << 32 | about.nFileIndexLow};
}

e3_path_info e3_stat(const char *path) {
    HANDLE handle = open_handle(path, FILE_READ_ATTRIBUTES);
    if (handle == INVALID_HANDLE_VALUE)
        return (e3_path_info){0};
    e3_path_info about = described(handle);
    CloseHandle(handle);
    return about;
}

e3_path_info e3_stat_stream(FILE *stream) {
    return described(handle_of(stream));
}

FILE *e3_open(const char *path) {
    return stream_of(open_handle(path, GENERIC_READ), "rb");
}

bool e3_remove(const char *path) {
    wchar_t *wide = long_path(path, L"");
    bool removed = wide && (DeleteFileW(wide) || RemoveDirectoryW(wide) || e3_windows_failure());
    free(wide);
    return removed;
}

bool e3_list_folder(const char *folder, e3_entry_fn *visit, void *context) {
    wchar_t *pattern = long_path(folder, L"\\*");
    if (!pattern)
        return false;
    WIN32_FIND_DATAW entry;
    HANDLE entries = FindFirstFileW(pattern, &entry);
    bool is_listed = entries != INVALID_HANDLE_VALUE || e3_windows_failure();
    free(pattern);
    for (bool goes_on = is_listed; goes_on;) {
        char *name = e3_narrow(entry.cFileName);
        /* A folder that OneDrive keeps is a reparse point too, but stands for no other. */
        bool is_link = entry.dwFileAttributes & FILE_ATTRIBUTE_REPARSE_POINT &&
                       IsReparseTagNameSurrogate(entry.dwReserved0);
        is_listed = name;
        goes_on =
            name && (!strcmp(name, ".") || !strcmp(name, "..") || visit(context, name, is_link));
        free(name);
        if (goes_on && !FindNextFileW(entries, &entry)) {
            is_listed = GetLastError() == ERROR_NO_MORE_FILES || e3_windows_failure();
            goes_on = false;
        }
    }
    if (entries != INVALID_HANDLE_VALUE)
        FindClose(entries);
    return is_listed;
}

/* As people write it: without the prefix that long_path puts back. */
static char *plain_path(wchar_t *path) {
    if (!wcsncmp(path, L"\\\\?\\UNC\\", 8)) {
        path[6] = '\\';
        return e3_narrow(path + 6);
    }
    return e3_narrow(wcsncmp(path, L"\\\\?\\", 4) ? path : path + 4);
}

char *e3_full_path(const char *path) {
    HANDLE handle = open_handle(path, FILE_READ_ATTRIBUTES);
    if (handle == INVALID_HANDLE_VALUE)
        return NULL;
    wchar_t *wide = calloc(LONGEST_PATH, sizeof *wide);
    /* Some drivers, as of RAM disks, cannot name a handle's file. */
    if (wide && !GetFinalPathNameByHandleW(handle, wide, LONGEST_PATH, 0)) {
        free(wide);
        wide = long_path(path, L"");
    }
    CloseHandle(handle);
    char *full = wide ? plain_path(wide) : NULL;
    free(wide);
    return full;
}

char *e3_module_path(void) {
    extern IMAGE_DOS_HEADER __ImageBase; // NOLINT(bugprone-reserved-identifier): the linker's
    wchar_t *wide = calloc(LONGEST_PATH, sizeof *wide);
    char *path = wide && GetModuleFileNameW((HMODULE)&__ImageBase, wide, LONGEST_PATH)
                     ? plain_path(wide)
                     : NULL;
    free(wide);
    return path;
}

/* getenv gives the text of a code page, and misses what a host with another C library has set. */
char *e3_environment(const char *name) {
    wchar_t *wide_name = e3_widen(name), *wide = calloc(LONGEST_PATH, sizeof *wide);
    if (wide_name && wide)
        GetEnvironmentVariableW(wide_name, wide, LONGEST_PATH);
    char *value = wide_name && wide ? e3_narrow(wide) : NULL;
    free(wide_name);
    free(wide);
    return value;
}

/* ---- Files that are removed unless they are kept ---- */

/* Windows removes a marked file when its handle closes, however the process ends. */
static bool mark_for_removal(HANDLE handle, bool is_marked) {
    FILE_DISPOSITION_INFO mark = {is_marked};
    return SetFileInformationByHandle(handle, FileDispositionInfo, &mark, sizeof mark) ||
           e3_windows_failure();
}

/* Makes a file beside `other`, and gives its name, to be freed. */
static HANDLE create_beside(const char *other, DWORD flags, void *security, char **name) {
    static LONG serial;
    int folder = (int)(e3_base_name(other) - other);
    *name = malloc((size_t)folder + NAME_ROOM);
    HANDLE handle = INVALID_HANDLE_VALUE;
    for (int attempt = 0; *name && attempt < MOST_NAMES; attempt++) {
        (void)snprintf(*name, (size_t)folder + NAME_ROOM, "%.*s.e3sym-%lu-%ld.tmp", folder, other,
                       GetCurrentProcessId(), InterlockedIncrement(&serial));
        wchar_t *wide = long_path(*name, L"");
        SECURITY_ATTRIBUTES rights = {sizeof rights, security, FALSE};
        if (wide)
            handle = CreateFileW(wide, GENERIC_READ | GENERIC_WRITE | DELETE, SHARE_ALL, &rights,
                                 CREATE_NEW, flags, NULL);
        bool is_made = wide && (handle != INVALID_HANDLE_VALUE || e3_windows_failure());
        free(wide);
        if (is_made || errno != EEXIST)
            break;
    }
    return handle;
}

/* Who may use the file, to be freed; NULL where the file system does not say. */
static void *permissions_of(HANDLE handle) {
    DWORD size = 0;
    GetKernelObjectSecurity(handle, DACL_SECURITY_INFORMATION, NULL, 0, &size);
    void *security = size ? malloc(size) : NULL;
    if (security &&
        GetKernelObjectSecurity(handle, DACL_SECURITY_INFORMATION, security, size, &size))
        return security;
    free(security);
    return NULL;
}

static void release(e3_pending_file *file, bool removes) {
    int cause = errno;
    if (removes && file->temporary)
        (void)e3_remove(file->temporary);
    free(file->temporary);
    free(file->target);
    errno = cause;
}

bool e3_pending_open(e3_pending_file *file, const char *path) {
    *file = (e3_pending_file){0};
    HANDLE earlier = open_handle(path, GENERIC_WRITE);
    void *security = NULL;
    if (earlier != INVALID_HANDLE_VALUE) {
        e3_path_kind kind = described(earlier).kind;
        if (kind == E3_PATH_PIPE || kind == E3_PATH_DEVICE)
            return (file->stream = stream_of(earlier, "wb"));
        security = permissions_of(earlier);
        CloseHandle(earlier);
        errno = EISDIR;
        file->target = kind == E3_PATH_FOLDER ? NULL : e3_full_path(path);
    } else if (errno == ENOENT) {
        file->target = strdup(path);
    }
    HANDLE handle = file->target ? create_beside(file->target, 0, security, &file->temporary)
                                 : INVALID_HANDLE_VALUE;
    free(security);
    file->mode = handle != INVALID_HANDLE_VALUE && mark_for_removal(handle, true);
    file->stream = stream_of(handle, "wb");
    if (!file->stream)
        release(file, handle != INVALID_HANDLE_VALUE);
    return file->stream;
}

static bool store(const e3_pending_file *file) {
    HANDLE handle = handle_of(file->stream);
    return (FlushFileBuffers(handle) || e3_windows_failure()) &&
           (!file->mode || mark_for_removal(handle, false));
}

static bool rename_over(const char *from, const char *to) {
    wchar_t *old = long_path(from, L""), *new = long_path(to, L"");
    bool moved = old && new &&
                 (MoveFileExW(old, new, MOVEFILE_REPLACE_EXISTING | MOVEFILE_WRITE_THROUGH) ||
                  e3_windows_failure());
    free(old);
    free(new);
    return moved;
}

bool e3_pending_close(e3_pending_file *file, bool keep) {
    keep = keep && !fflush(file->stream) && !ferror(file->stream) && (!file->target || store(file));
    int cause = errno;
    bool is_closed = !fclose(file->stream);
    errno = keep ? errno : cause;
    keep = keep && is_closed && (!file->target || rename_over(file->temporary, file->target));
    release(file, !keep);
    return keep;
}

FILE *e3_scratch_stream(void) {
    wchar_t wide[MAX_PATH + 2];
    char *name = NULL;
    char *folder =
        GetTempPathW(MAX_PATH + 1, wide) || e3_windows_failure() ? e3_narrow(wide) : NULL;
    /* A temporary file stays in the cache, and reaches the disk only if memory runs short. */
    DWORD flags = FILE_ATTRIBUTE_TEMPORARY | FILE_FLAG_DELETE_ON_CLOSE;
    FILE *stream = folder ? stream_of(create_beside(folder, flags, NULL, &name), "r+b") : NULL;
    free(folder);
    free(name);
    return stream;
}

FILE *e3_memory_open(e3_memory_stream *memory) {
    *memory = (e3_memory_stream){.stream = e3_scratch_stream()};
    return memory->stream;
}

char *e3_memory_close(e3_memory_stream *memory) {
    FILE *stream = memory->stream;
    off_t length = ftello(stream);
    bool is_whole =
        length >= 0 && !fflush(stream) && !ferror(stream) && !fseeko(stream, 0, SEEK_SET);
    char *text = is_whole ? calloc((size_t)length + 1, 1) : NULL;
    if (text && fread(text, 1, (size_t)length, stream) == (size_t)length)
        *memory = (e3_memory_stream){.text = text, .length = (size_t)length};
    else
        free(text);
    (void)fclose(stream);
    return memory->text;
}

#endif
