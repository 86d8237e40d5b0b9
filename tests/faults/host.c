/* Wrappers of the calls that take memory, threads or disk space. What a shared library calls within
 * itself is out of the linker's reach. */
#include "tests/faults/sites.h"

#include <errno.h>
#include <fcntl.h>
#include <fftw3.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <tiffio.h>
#include <unistd.h>

#define MEMORY(...) FALLIBLE(FAULT_MEMORY, __VA_ARGS__)
#define DISK(...) FALLIBLE(FAULT_DISK, __VA_ARGS__)

// clang-format off
MEMORY(void *, malloc, NULL, (size_t size), (size))
MEMORY(void *, calloc, NULL, (size_t count, size_t size), (count, size))
MEMORY(void *, realloc, NULL, (void *old, size_t size), (old, size))
MEMORY(void *, aligned_alloc, NULL, (size_t alignment, size_t size), (alignment, size))
MEMORY(void *, fftwf_malloc, NULL, (size_t size), (size))
MEMORY(char *, strdup, NULL, (const char *text), (text))
MEMORY(char *, strndup, NULL, (const char *text, size_t size), (text, size))
MEMORY(int, vasprintf, -1, (char **text, const char *format, va_list list), (text, format, list))
MEMORY(FILE *, open_memstream, NULL, (char **text, size_t *size), (text, size))
MEMORY(TIFFOpenOptions *, TIFFOpenOptionsAlloc, NULL, (void), ())

FALLIBLE(FAULT_THREAD, int, pthread_create, EAGAIN,
         (pthread_t *thread, const pthread_attr_t *settings, void *(*task)(void *), void *context),
         (thread, settings, task, context))

DISK(int, mkdir, -1, (const char *path, mode_t mode), (path, mode))
DISK(char *, mkdtemp, NULL, (char *pattern), (pattern))
DISK(int, mkstemp, -1, (char *pattern), (pattern))
DISK(int, rename, -1, (const char *from, const char *to), (from, to))
DISK(int, link, -1, (const char *from, const char *to), (from, to))
DISK(int, fsync, -1, (int file), (file))
DISK(ssize_t, write, -1, (int file, const void *bytes, size_t size), (file, bytes, size))
DISK(ssize_t, pwrite, -1, (int file, const void *bytes, size_t size, off_t offset),
     (file, bytes, size, offset))
DISK(int, TIFFWriteDirectory, 0, (TIFF *tiff), (tiff))
// clang-format on

WRAP(asprintf);
int wrapped_asprintf(char **text, const char *format, ...)
{
    if (FAILS(FAULT_MEMORY, asprintf))
        return -1;
    va_list list;
    va_start(list, format);
    const int length = real_vasprintf(text, format, list);
    va_end(list);
    return length;
}

WRAP(open);
int wrapped_open(const char *path, int flags, ...)
{
    if (!(flags & O_CREAT))
        return real_open(path, flags);
    va_list list;
    va_start(list, flags);
    const mode_t mode = va_arg(list, mode_t);
    va_end(list);
    return FAILS(FAULT_DISK, open) ? -1 : real_open(path, flags, mode);
}

WRAP(fopen);
FILE *wrapped_fopen(const char *path, const char *mode)
{
    return mode[0] == 'w' && FAILS(FAULT_DISK, fopen) ? NULL : real_fopen(path, mode);
}

/* Not to the console or to memory, where the compiler also makes it out of fprintf. */
WRAP(fwrite);
size_t wrapped_fwrite(const void *items, size_t size, size_t count, FILE *file)
{
    return fileno(file) > STDERR_FILENO && FAILS(FAULT_DISK, fwrite)
               ? 0
               : real_fwrite(items, size, count, file);
}

WRAP(TIFFOpenExt);
TIFF *wrapped_TIFFOpenExt(const char *path, const char *mode, TIFFOpenOptions *options)
{
    return mode[0] == 'w' && FAILS(FAULT_DISK, TIFFOpenExt) ? NULL
                                                            : real_TIFFOpenExt(path, mode, options);
}
