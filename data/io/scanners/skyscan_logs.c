/* Which images a SkyScan log stands for. A scan leaves several logs with the same keys: its own,
 * one for each of its connected parts, and one for each reconstruction. */
#include "data/io/scanners/scanner.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Older logs have no prefix, and are named like their images. */
static struct header_value prefix_of(const struct header *header)
{
    const struct header_value prefix = header_text(header, "Filename Prefix");
    return prefix.found ? prefix : header_stem(header);
}

/* NRecon writes a copy of the scan's log, with its own settings added, beside the slices. */
static bool is_of_slices(const struct header *header)
{
    const struct header naming = {header->path, "File name convention", header->text};
    const char *mark = NULL;
    const struct header_value stem = header_stem(header), prefix = prefix_of(header);
    for (const char *at = stem.text; (at = strcasestr(at, "_rec")); at++)
        mark = at;
    const bool named_so = mark && !isalpha((unsigned char)mark[strlen("_rec")]) &&
                          !strcasestr(prefix.text, stem.text);
    return named_so || header_text(&naming, "Filename Prefix").found;
}

/* A connected scan's parts are NAME~00 onwards. The log of the whole is a copy of the first's. */
struct parts {
    struct header_value name;
    int count;    /* 1 for a plain scan */
    bool own_log; /* the log is that of one part, and not of the whole */
};

static struct parts parts_of(const struct header *header)
{
    struct parts parts = {prefix_of(header), 0, false};
    char *tilde = strrchr(parts.name.text, '~');
    const bool numbered = tilde && tilde[1] && !tilde[1 + strspn(tilde + 1, "0123456789")];
    parts.own_log = numbered && strcasestr(header_stem(header).text, tilde);
    if (numbered)
        *tilde = 0;
    for (;; parts.count++) { /* older logs do not count them */
        char suffix[32];
        snprintf(suffix, sizeof suffix, "~%02d.log", parts.count);
        if (access(header_beside(header, parts.name.text, suffix).text, F_OK) != 0)
            break;
    }
    const long stated = strtol(header_text(header, "Number of connected scans").text, NULL, 10);
    if (stated > 0 && (numbered || parts.count > 0))
        parts.count = (int)MIN(stated, MAX_DIMENSION);
    parts.count = MAX(parts.count, 1);
    return parts;
}

enum standing skyscan_standing(const char *path)
{
    struct header header;
    struct error ignored;
    enum standing found = STANDS_FOR_NOTHING;
    if (header_read(&header, path, NULL, &ignored) == SARTRE_OK &&
        header_text(&header, SKYSCAN_SOD_KEY).found) {
        const struct parts parts = parts_of(&header);
        found = is_of_slices(&header)              ? STANDS_AS_COPY
                : parts.count > 1 && parts.own_log ? STANDS_FOR_PART
                                                   : STANDS_FOR_SCAN;
    }
    free(header.text);
    return found;
}

sartre_status skyscan_images(const struct header *header, struct scanner_images *images,
                             const struct notes *notes, struct error *error)
{
    const struct parts parts = parts_of(header);
    if (parts.count > 1 && !parts.own_log)
        return REFUSE(error,
                      "%s: is of %d connected scans, which Sartre does not join; give the log of "
                      "one part, from %s~00.log to %s~%02d.log",
                      header->path, parts.count, parts.name.text, parts.name.text, parts.count - 1);
    if (parts.count > 1)
        warn(notes, "%s is one of %d connected scans, so the volume is that part alone",
             header->path, parts.count);
    snprintf(images->prefix, sizeof images->prefix, "%s", prefix_of(header).text);
    if (is_of_slices(header))
        images->advice = "this is the log of a reconstruction, so give the one beside the views";
    return SARTRE_OK;
}
