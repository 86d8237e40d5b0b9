/* Made-up OpenCL platforms, which can be listed and described but not used. */
#ifndef TESTS_FAULTS_DRIVERS_H
#define TESTS_FAULTS_DRIVERS_H

#include <stdbool.h>

/* A GPU by Acme, unless `is_cpu` is set. Zeros give a sound one that tells no address. */
struct fake_device {
    const char *name;
    const char *version, *language;
    unsigned bus, amd_bus; /* on PCI, by Khronos's extension or by AMD's */
    unsigned char uuid;
    unsigned maker;
    bool is_cpu, unavailable, no_compiler;
};

struct fake_platform {
    const char *name;              /* also its vendor's */
    struct fake_device devices[4]; /* up to the first with no name */
    bool fails;
};

/* From now on these are the machine's platforms, up to the first with no name. NULL ends that. */
void drivers_pretend(const struct fake_platform *platforms);

#endif
