/* Things that are slow to find out about a device, kept in $XDG_CACHE_HOME/sartre or
 * ~/.cache/sartre. A cache that is missing, damaged or read-only only costs time. */
#ifndef PARTITION_DEVICE_CACHE_H
#define PARTITION_DEVICE_CACHE_H

#include "partition/device/discovery.h"

/* A hash of this version of Sartre, the device's model and driver, and the given texts. */
uint64_t cache_key(const struct device_info *device, const char *const *texts, int count);

/* Gives an entry's contents, which the caller frees, or NULL if it is missing or damaged. */
void *cache_load(uint64_t key, size_t *size);
void cache_store(uint64_t key, const void *contents, size_t size);

#endif
