/* Each test program defines its suite, and shares one main.
 *
 * Two tags, set by tcase_set_tags, choose where else a test case runs: one tagged "threads" also
 * runs under TSan, and one tagged "slow" is left out under ASan and under emulation. */
#pragma once

#include <check.h>

Suite *test_suite(void);
