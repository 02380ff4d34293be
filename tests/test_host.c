/* The library as a guest: among a host's threads, forks, locale and floating-point settings. */
#include "e3sym.h"
#include "e3sym_io.h"
#include "support/detect.h"
#include "support/folder.h"
#include "support/require.h"
#include "support/scenes.h"
#include "support/suite.h"

#include <fenv.h>
#include <locale.h>
#include <malloc.h>
#include <omp.h>
#include <pthread.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    POINTS = 1000,
    HOST_THREADS = 8,
    SMALL_STACK = 512 * 1024, /* what macOS and many thread pools give a thread */
    HANG_SECONDS = 120,
    DETECTIONS = 100000
};

static uint64_t detection_hash(trial t) {
    REQUIRE(call_detect(&t) == E3SYM_OK);
    return t.hash;
}

static scene threaded_scene(scene_kind kind) {
    scene s = scene_of(kind, POINTS);
    s.trial.options.threads = 2;
    return s;
}

typedef struct {
    const e3sym_cloud *cloud;
    trial trial;
} worker;

static void *detect_on_shared_cloud(void *context) {
    worker *w = context;
    e3sym_result *result;
    REQUIRE_OK(e3sym_detect(w->cloud, w->trial.model, &w->trial.options, &result, &error));
    note_result(&w->trial, result);
    e3sym_result_free(result);
    return NULL;
}

START_TEST(eight_threads_share_a_model_and_a_cloud) {
    const scene_kind kinds[] = {SCENE_VOTES, SCENE_MESH, SCENE_VIEW, SCENE_SPECTRAL_LANDMARKS};
    scene s = threaded_scene(kinds[_i]);
    e3sym_model *model;
    e3sym_cloud *cloud;
    REQUIRE_OK(e3sym_model_initial(1, &model, &error));
    REQUIRE(make_cloud(&s.trial, &cloud) == E3SYM_OK);
    s.trial.model = model;

    pthread_t threads[HOST_THREADS];
    worker workers[HOST_THREADS];
    for (int i = 0; i < HOST_THREADS; i++) {
        workers[i] = (worker){cloud, s.trial};
        REQUIRE(pthread_create(&threads[i], NULL, detect_on_shared_cloud, &workers[i]) == 0);
    }
    uint64_t alone = detection_hash(s.trial);
    for (int i = 0; i < HOST_THREADS; i++) {
        REQUIRE(pthread_join(threads[i], NULL) == 0);
        ck_assert_uint_eq(workers[i].trial.hash, alone);
    }
    e3sym_cloud_free(cloud);
    e3sym_model_free(model);
    scene_free(&s);
}

/* With one thread in it, the host's region is not "active", but still gives the call a team. */
START_TEST(a_call_inside_the_hosts_openmp_region) {
    scene s = threaded_scene(SCENE_VOTES);
    uint64_t outside = detection_hash(s.trial);
    int different = 0;
    omp_set_max_active_levels(2);
#pragma omp parallel num_threads(_i) reduction(+ : different)
    if (omp_get_thread_num() != 1) /* a barrier in the library must not wait for this one */
        different += detection_hash(s.trial) != outside;
    ck_assert_int_eq(different, 0);
    scene_free(&s);
}

START_TEST(a_call_in_a_child_forked_after_use) {
    scene s = threaded_scene(SCENE_VOTES);
    uint64_t in_parent = detection_hash(s.trial);
    pid_t child = fork();
    if (child == 0) {
        signal(SIGALRM, SIG_DFL);
        alarm(HANG_SECONDS);
        _exit(detection_hash(s.trial) != in_parent);
    }
    int status;
    ck_assert_int_eq(waitpid(child, &status, 0), child);
    ck_assert_int_eq(status, 0);
    ck_assert_uint_eq(detection_hash(s.trial), in_parent);
    scene_free(&s);
}

static void *run_everything(void *unused) {
    for (scene_kind kind = 0; kind < SCENE_COUNT; kind++) {
        scene s = threaded_scene(kind);
        e3sym_result *result = detect_shape(&s.trial.shape, &s.trial.options);
        s.trial.result = result;
        for (int i = 0; i < OPERATION_COUNT && kind < OPERATION_SCENES; i++)
            if (!operations[i].needs_mesh || s.trial.shape.triangles)
                REQUIRE(operations[i].run(&s.trial) == E3SYM_OK);
        if (kind == SCENE_CLOUD)
            REQUIRE(!call_features(&s.trial) && !call_train_paper(&s.trial));
        e3sym_result_free(result);
        scene_free(&s);
    }
    return unused;
}

START_TEST(every_call_fits_a_small_stack) {
    pthread_attr_t attributes;
    pthread_t thread;
    REQUIRE(!pthread_attr_init(&attributes) &&
            !pthread_attr_setstacksize(&attributes, SMALL_STACK));
    REQUIRE(!pthread_attr_setguardsize(&attributes, (size_t)16 * SMALL_STACK));
    ck_assert_int_eq(pthread_create(&thread, &attributes, run_everything, NULL), 0);
    ck_assert_int_eq(pthread_join(thread, NULL), 0);
}

START_TEST(the_hosts_settings_are_left_as_found) {
    omp_set_num_threads(3);
    omp_set_dynamic(1);
    omp_set_max_active_levels(2);
    omp_set_schedule(omp_sched_guided, 7);
    fesetround(FE_TOWARDZERO);
    femode_t before = {0}, after = {0};
    feclearexcept(FE_ALL_EXCEPT); /* x86 keeps these flags in the same register */
    fegetmode(&before);
    srand48(1);
    long next_random = lrand48();
    srand48(1);

    run_everything(NULL);

    omp_sched_t schedule;
    int chunk;
    omp_get_schedule(&schedule, &chunk);
    ck_assert(schedule == omp_sched_guided && chunk == 7);
    ck_assert(omp_get_max_threads() == 3 && omp_get_dynamic() && omp_get_max_active_levels() == 2);
    ck_assert_int_eq(lrand48(), next_random);
    ck_assert_int_eq(fegetround(), FE_TOWARDZERO);
    feclearexcept(FE_ALL_EXCEPT);
    fegetmode(&after);
    ck_assert_mem_eq(&before, &after, sizeof before);
}

/* Returns the hash of the file's bytes, and of the symmetry of what is read back from them. */
static uint64_t round_trip(const scene *s, const char *name) {
    const char *path = temporary_path(name);
    e3sym_file *file;
    REQUIRE_OK(e3sym_file_write(path, &s->trial.shape, NULL, NULL, &error));
    REQUIRE_OK(e3sym_file_read(path, NULL, &file, &error));
    trial t = s->trial;
    t.shape = *e3sym_file_shape(file);
    t.path = path;
    note_file(&t);
    uint64_t hash = detection_hash(t);
    e3sym_file_free(file);
    return hash;
}

START_TEST(a_german_locale_changes_nothing_and_stays) {
    const char *names[] = {"a.obj", "a.off", "a.ply", "a.stl", "a.glb", "a.csv"};
    scene s = scene_of(SCENE_MESH, POINTS);
    uint64_t in_c = round_trip(&s, names[_i]);
    ck_assert_ptr_nonnull(setlocale(LC_ALL, "de_DE.UTF-8"));
    ck_assert_uint_eq(round_trip(&s, names[_i]), in_c);
    ck_assert_str_eq(localeconv()->decimal_point, ",");
    ck_assert(uselocale(NULL) == LC_GLOBAL_LOCALE);
    scene_free(&s);
}

static long peak_kilobytes(void) {
    struct rusage usage;
    REQUIRE(getrusage(RUSAGE_SELF, &usage) == 0);
    return usage.ru_maxrss;
}

/* Most are of four points, for time's sake. Every thousandth is the next scene. */
START_TEST(memory_stays_flat_over_many_detections) {
    /* With huge pages the peak moves by 2 MB at a time, as blocks happen to lie. */
    prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0);
    scene scenes[SCENE_COUNT];
    for (scene_kind kind = 0; kind < SCENE_COUNT; kind++)
        scenes[kind] = scene_of(kind, POINTS / 2);
    trial tiny = scenes[SCENE_ATOMS].trial;
    tiny.shape.point_count = 4;
    long warm_peak = 0;
    size_t warm_heap = 0;
    for (int i = 0; i < DETECTIONS; i++) {
        detection_hash(i % 1000 ? tiny : scenes[i / 1000 % SCENE_COUNT].trial);
        if (i == 1000 * SCENE_COUNT) {
            warm_peak = peak_kilobytes();
            warm_heap = mallinfo2().uordblks;
        }
    }
    ck_assert_uint_le(mallinfo2().uordblks, warm_heap + 65536); /* under a byte a detection */
    ck_assert_int_le(peak_kilobytes(), warm_peak + 2048);
    for (scene_kind kind = 0; kind < SCENE_COUNT; kind++)
        scene_free(&scenes[kind]);
}

Suite *test_suite(void) {
    Suite *suite = suite_create("in a host");
    TCase *threads = tcase_create("threads"), *process = tcase_create("process");
    TCase *memory = tcase_create("memory");
    tcase_set_tags(threads, "threads");
    tcase_add_loop_test(threads, eight_threads_share_a_model_and_a_cloud, 0, 4);
    tcase_add_loop_test(threads, a_call_inside_the_hosts_openmp_region, 1, 4);
    tcase_add_test(process, a_call_in_a_child_forked_after_use);
    tcase_add_test(process, the_hosts_settings_are_left_as_found);
    tcase_add_loop_test(process, a_german_locale_changes_nothing_and_stays, 0, 6);
    tcase_set_tags(memory, "slow");
    tcase_add_test(memory, every_call_fits_a_small_stack);
    tcase_add_test(memory, memory_stays_flat_over_many_detections);
    suite_add_tcase(suite, threads);
    suite_add_tcase(suite, process);
    suite_add_tcase(suite, memory);
    return suite;
}
