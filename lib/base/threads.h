/* How many threads a call may use inside its host. */
#pragma once

/* `wanted` is 0 for as many as OpenMP offers. */
int e3_threads(int wanted);
