#include "partition/device/cache.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAX_ENTRY = 256 << 20 };

struct header {
    uint64_t size, checksum;
};

/* FNV-1a */
uint64_t cache_hash(uint64_t state, const void *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++)
        state = (state ^ ((const unsigned char *)bytes)[i]) * UINT64_C(0x100000001B3);
    return state;
}

uint64_t cache_key(const struct device_info *device, const char *const *texts, int count)
{
    const char *const identity[] = {SARTRE_VERSION, device->platform_name, device->name,
                                    device->driver};
    uint64_t key = cache_hash(UINT64_C(0xCBF29CE484222325), &device->compute_units, sizeof(int));
    for (int i = 0; i < COUNT(identity); i++)
        key = cache_hash(key, identity[i], strlen(identity[i]) + 1);
    for (int i = 0; i < count; i++)
        key = cache_hash(key, texts[i], strlen(texts[i]) + 1);
    return key;
}

/* The path of something in the user's folder of caches. */
static bool cache_path(const char *name, char path[PATH_MAX])
{
    const char *cache = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");
    const bool stated = cache && *cache;
    return (stated || home) && snprintf(path, PATH_MAX, "%s%s/%s", stated ? cache : home,
                                        stated ? "" : "/.cache", name) < PATH_MAX;
}

static bool entry_path(uint64_t key, const char *suffix, char path[PATH_MAX])
{
    char name[64];
    snprintf(name, sizeof name, "sartre/%016llx%s", (unsigned long long)key, suffix);
    return cache_path(name, path);
}

/* Whether the folder can be written or, if it is missing, made. This shortens the path. */
static bool is_writable(char *path)
{
    while (access(path, W_OK | X_OK) != 0) {
        char *slash = strrchr(path, '/');
        if (errno != ENOENT || !slash || slash == path)
            return false;
        *slash = 0;
    }
    return true;
}

/* PoCL runs the code that it finds in its cache, so no other user may have a hand in the folder. */
void cache_find_room_for_pocl(void)
{
    char path[PATH_MAX];
    if (getenv("POCL_CACHE_DIR") || (cache_path("pocl/kcache", path) && is_writable(path)))
        return;
    const char *temporary = getenv("TMPDIR");
    snprintf(path, sizeof path, "%s/sartre-pocl-%u", temporary && *temporary ? temporary : "/tmp",
             (unsigned)geteuid());
    mkdir(path, 0700);
    struct stat folder;
    if (lstat(path, &folder) == 0 && S_ISDIR(folder.st_mode) && folder.st_uid == geteuid() &&
        (folder.st_mode & (S_IWGRP | S_IWOTH)) == 0)
        setenv("POCL_CACHE_DIR", path, 0);
}

void *cache_load(uint64_t key, size_t *size)
{
    char path[PATH_MAX];
    FILE *file = entry_path(key, "", path) ? fopen(path, "rb") : NULL;
    if (!file)
        return NULL;
    struct header header = {0};
    const bool sized = fread(&header, sizeof header, 1, file) == 1 && header.size < MAX_ENTRY;
    void *contents = sized ? malloc(header.size + 1) : NULL;
    const bool sound = contents && fread(contents, 1, header.size + 1, file) == header.size &&
                       cache_hash(key, contents, header.size) == header.checksum;
    fclose(file);
    *size = header.size;
    if (sound)
        return contents;
    free(contents);
    return NULL;
}

void cache_store(uint64_t key, const void *contents, size_t size)
{
    char path[PATH_MAX], draft[PATH_MAX];
    if (!entry_path(key, "", path) || !entry_path(key, ".XXXXXX", draft))
        return;
    for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = 0;
        mkdir(path, 0700);
        *slash = '/';
    }
    const int file = mkstemp(draft);
    if (file < 0)
        return;
    const struct header header = {size, cache_hash(key, contents, size)};
    const bool written = write(file, &header, sizeof header) == sizeof header &&
                         write(file, contents, size) == (ssize_t)size;
    if (close(file) != 0 || !written || rename(draft, path) != 0)
        unlink(draft);
}
