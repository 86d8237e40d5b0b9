/* Things that are slow to find out about a device, kept in $XDG_CACHE_HOME/sartre or
 * ~/.cache/sartre. A cache that is missing, damaged or read-only only costs time. */
#ifndef PARTITION_DEVICE_CACHE_H
#define PARTITION_DEVICE_CACHE_H

#include "partition/device/discovery.h"

uint64_t cache_hash(uint64_t state, const void *bytes, size_t size);

/* A hash of this version of Sartre, the device's model and driver, and the given texts. */
uint64_t cache_key(const struct device_info *device, const char *const *texts, int count);

/* Gives an entry's contents, which the caller frees, or NULL if it is missing or damaged. */
void *cache_load(uint64_t key, size_t *size);
void cache_store(uint64_t key, const void *contents, size_t size);

/* PoCL offers no device if it cannot write its own cache. In that case, this sets POCL_CACHE_DIR to
 * a private folder in $TMPDIR or /tmp. Call it before anything starts OpenCL. */
void cache_find_room_for_pocl(void);

#endif
