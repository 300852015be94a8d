/* Stands in for a core in a real frontend, and notes when each frame ended and what its game had read.
 *
 * It is linked with that core, so the frontend finds every other function there. TRACE is the file to write. Each record
 * has the time in nanoseconds, in 8 bytes, and then the first 24 bytes of RAM. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdint.h>
#include <stdio.h>
#include <time.h>

enum { SYSTEM_RAM = 2, RAM_NOTED = 24 };

void *retro_get_memory_data(unsigned id);

void retro_run(void) {
    static void (*run)(void);
    static FILE *trace;
    if (!run) {
        run = dlsym(RTLD_NEXT, "retro_run");
        trace = fopen(TRACE, "wb");
    }
    run();
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    uint64_t nanoseconds = now.tv_sec * 1000000000ull + now.tv_nsec;
    fwrite(&nanoseconds, sizeof nanoseconds, 1, trace);
    fwrite(retro_get_memory_data(SYSTEM_RAM), RAM_NOTED, 1, trace);
    fflush(trace);
}
