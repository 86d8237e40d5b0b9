/* The one error convention. A function that can fail returns a status, and leaves a one-line
 * message with the cause and the remedy in its last argument. After a failure, a structure that it
 * was filling is still safe to free, provided that it started as zeros. */
#ifndef DATA_ERROR_H
#define DATA_ERROR_H

#include "include/sartre.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))
#define COUNT(array) ((int)(sizeof(array) / sizeof((array)[0])))

struct error {
    char message[2048];
};

PRINTF_LIKE(2) void error_set(struct error *error, const char *format, ...);

#define FAIL(error, ...) (error_set(error, __VA_ARGS__), (sartre_status)SARTRE_FAILED)
#define REFUSE(error, ...) (error_set(error, __VA_ARGS__), (sartre_status)SARTRE_BAD_INPUT)
#define CANCEL(error, ...) (error_set(error, __VA_ARGS__), (sartre_status)SARTRE_CANCELLED)

/* Fails once another thread has set the flag. NULL is never set. */
static inline sartre_status check_cancelled(const atomic_bool *cancelled, struct error *error)
{
    return cancelled && *cancelled ? CANCEL(error, "interrupted") : SARTRE_OK;
}

/* Returns from the caller if the call fails. Only for callers with nothing to release. */
#define TRY(call)                                                                                  \
    do {                                                                                           \
        const sartre_status tried = (call);                                                        \
        if (tried != SARTRE_OK)                                                                    \
            return tried;                                                                          \
    } while (0)

/* TRY for callers with something to release. It sets their `status`, and after a failure goes to
 * their one label, `clean_up`. All that is released there must be set before the first ATTEMPT. */
#define ATTEMPT(call)                                                                              \
    do {                                                                                           \
        status = (call);                                                                           \
        if (status != SARTRE_OK)                                                                   \
            goto clean_up;                                                                         \
    } while (0)

/* Zeroed memory for `count` items, or NULL with a message. */
void *allocate(int64_t count, size_t size, struct error *error);

#define ALLOCATE(pointer, count, error)                                                            \
    (((pointer) = allocate(count, sizeof *(pointer), error)) ? SARTRE_OK : SARTRE_FAILED)

/* Receives messages that are not failures. If it is zeros, or NULL, they are dropped. */
struct notes {
    sartre_message_handler *say;
    void *context;
};

PRINTF_LIKE(3)
void tell(const struct notes *notes, sartre_message_kind kind, const char *format, ...);

/* Tells of something that the user should not miss, such as files left out. */
#define warn(notes, ...) tell(notes, SARTRE_WARNING, __VA_ARGS__)

/* A size for messages, such as "1.5 GiB". */
struct size_text {
    char text[32];
};

struct size_text size_text(int64_t bytes);

/* Rounded up, so that it suffices as a limit. */
struct size_text need_text(int64_t bytes);

/* A length for messages, such as "0.5 mm" or "2 pixels". */
struct length_text {
    char text[48];
};

struct length_text length_text(double length, int digits, bool in_pixels);

#endif
