#pragma once

#include <stddef.h>

/* Calls job(user, i) once for each i below `count`, in any order, on all cores, and returns when all are done. */
void parallel_for(size_t count, void (*job)(void *user, size_t index), void *user);
