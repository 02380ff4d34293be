/* A program from when e3sym_options had fewer fields. Its struct ends at a page that cannot be read
 * or written, so the library dies if it goes one byte past the size that it was told. */
#include <e3sym.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

typedef struct {
    size_t size;
    int threads;
    e3sym_progress_fn progress;
    void *progress_user;
} older_options;

static int count_call(void *calls, const char *stage, double done) {
    (void)stage, (void)done;
    ++*(int *)calls;
    return 0;
}

int main(void) {
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    char *pages = mmap(NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED || mprotect(pages + page, page, PROT_NONE) != 0)
        return 1;
    older_options *older = (older_options *)(pages + page) - 1;
    e3sym_options *options = (e3sym_options *)older;
    e3sym_options_init(options, sizeof *older);
    int calls = 0;
    older->progress = count_call;
    older->progress_user = &calls;

    e3sym_sample *chair;
    e3sym_cloud *cloud;
    e3sym_result *result;
    if (e3sym_sample_create("chair", 0, &chair, NULL) ||
        e3sym_cloud_create(e3sym_sample_shape(chair), options, &cloud, NULL) ||
        e3sym_detect(cloud, NULL, options, &result, NULL) || calls == 0)
        return 1;
    printf("group %s\n", e3sym_result_summary(result)->group);
    return 0;
}
