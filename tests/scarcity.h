/* Devices too small for a test's job. */
#ifndef TESTS_SCARCITY_H
#define TESTS_SCARCITY_H

#include "tests/support.h"

/* Lowers the device memory until the first worker streams its slabs. */
void stream_slabs(const struct scene *scene, const struct method *method,
                  struct hardware *hardware);

/* Lowers the first device's largest buffer until its worker has at least this many slabs. */
void split_slabs(const struct scene *scene, const struct method *method, int slabs,
                 struct hardware *hardware);

#endif
