#include "data/io/output/output.h"

#include "data/io/files/placing.h"
#include "data/io/output/page_folder.h"
#include "data/threads.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

void output_name(struct output *output, const char *path, const char *page_prefix, bool replaces)
{
    *output = (struct output){path, .is_image = page_prefix != NULL, .replaces = replaces};
    if (!path || !page_prefix)
        return;
    output->format = format_for(path, TO_CREATE);
    if (!output->format && (!base_name(path)[0] || is_folder(path))) {
        output->format = format_or_default(path, TO_CREATE);
        output->page_prefix = page_prefix;
    }
}

static bool is_tree(const struct output *output)
{
    return output->format && output->format->is_tree;
}

/* Whether the path is an earlier result in a format whose images are folders. */
static bool is_own_tree(const struct output *output, const char *path)
{
    return is_tree(output) && output->format->recognises(path);
}

static sartre_status check_earlier(const struct output *output, struct paths *earlier,
                                   const struct file_set *inputs, struct file_set *written,
                                   struct error *error)
{
    if (output->page_prefix)
        TRY(page_folder_list(output->path, output->page_prefix, earlier, error));
    else if (name_is_taken(output->path))
        TRY(paths_add(earlier, error, "%s", output->path));
    for (int i = 0; i < earlier->count; i++) {
        const char *path = earlier->list[i];
        struct stat status;
        if (file_set_holds(inputs, path))
            return REFUSE(error, "%s: is an input too; write to another name", path);
        if (file_set_holds(written, path))
            return REFUSE(error, "%s: is named for two outputs; give each its own", path);
        if (stat(path, &status) == 0 && !S_ISREG(status.st_mode) && !is_own_tree(output, path))
            return REFUSE(error, "%s: %s; write to another name", path,
                          is_tree(output) ? "holds files that Sartre did not write"
                                          : "is not a plain file");
    }
    if (earlier->count > 0 && !output->replaces)
        return REFUSE(error, "%s: exists; add --force to replace it", earlier->list[0]);
    return file_set_add(written, earlier, error);
}

static bool find_place(struct output *output)
{
    enum { ROOM_FOR_NAMES = 64 };
    output->place = (output->page_prefix ? path_followed : path_placed)(output->path);
    if (strlen(output->path) + ROOM_FOR_NAMES > PATH_MAX ||
        strlen(base_name(output->place.text)) > NAME_MAX)
        return errno = ENAMETOOLONG, false;
    return output->place.text[0];
}

struct long_path output_folder(const struct output *output)
{
    return output->page_prefix ? output->place : folder_of(output->place.text);
}

/* Makes the draft. A folder of pages holds its own, since the folder may be a mount point. */
static bool open_draft(struct output *output)
{
    const int length = snprintf(output->draft, sizeof output->draft, "%s/.sartre-XXXXXX",
                                output_folder(output).text);
    if (length < (int)sizeof output->draft && mkdtemp(output->draft))
        return true;
    output->draft[0] = 0;
    return false;
}

static bool make_folder(struct output *output)
{
    if (!output->page_prefix || output->is_guest || is_folder(output->place.text))
        return true;
    output->made_folder = mkdir(output->place.text, 0777) == 0;
    return output->made_folder || (errno == EEXIST && is_folder(output->place.text));
}

sartre_status output_make_folder(struct output *output, struct error *error)
{
    if (make_folder(output))
        return SARTRE_OK;
    const struct long_path taken = output->place;
    output->diverted = output->made_folder =
        errno == EEXIST && move_beside(NULL, taken.text, &output->place);
    return output->diverted ? SARTRE_OK : cannot_write(output->path, error);
}

sartre_status output_claim(struct output *output, const struct file_set *inputs,
                           struct file_set *written, struct error *error)
{
    const char *path = output->path;
    if (output->is_image && !output->format)
        return REFUSE(error, "%s: end the name in one of %s, or in / for a folder", path,
                      format_output_suffixes().text);
    if (output->is_image)
        TRY(format_check_built(output->format, path, error));
    if (!output->is_image && !base_name(path)[0])
        return REFUSE(error, "%s: is a folder; give a file's name", path);
    if (!find_place(output))
        return cannot_write(path, error), SARTRE_BAD_INPUT;
    if (output->page_prefix)
        stand_in_recover(output->place.text);

    struct paths earlier = {0};
    const sartre_status status = check_earlier(output, &earlier, inputs, written, error);
    paths_free(&earlier);
    TRY(status);
    if (!make_folder(output) || !open_draft(output))
        return cannot_write(path, error), SARTRE_BAD_INPUT;
    rmdir(output->draft);
    output->draft[0] = 0;
    return SARTRE_OK;
}

bool output_writes(const struct output *output, const char *path)
{
    const struct long_path places[] = {path_placed(path), path_followed(path)};
    for (int i = 0; i < COUNT(places); i++) {
        const char *place = places[i].text;
        const struct long_path inside = path_join(output->place.text, "");
        if (is_tree(output) && strncmp(place, inside.text, strlen(inside.text)) == 0)
            return true;
        if (output->page_prefix ? is_page(output->page_prefix, place) &&
                                      strcmp(folder_of(place).text, output->place.text) == 0
                                : strcmp(place, output->place.text) == 0)
            return true;
    }
    return false;
}

bool output_collides(const struct output *a, const struct output *b)
{
    return a->path && b->path && (output_writes(a, b->path) || output_writes(b, a->path));
}

/* Where an output that is not a folder of pages lies until it is committed. */
static struct long_path drafted(const struct output *output)
{
    return path_join(output->draft, "whole");
}

static struct volume_file file_at(const struct output *output, const struct long_path *path)
{
    return (struct volume_file){path->text, output->path, output->shape, output->metadata};
}

static sartre_status begin_image(void *context, struct image shape, struct statistics values,
                                 struct error *error)
{
    struct output *output = context;
    TRY(writer_check_finite(shape, values, error));
    if (output->metadata.low == output->metadata.high) {
        output->metadata.low = values.low;
        output->metadata.high = values.high;
    }
    output->shape = shape;
    if (output->is_guest)
        return SARTRE_OK;
    if (!open_draft(output))
        return cannot_write(output->path, error);
    const struct long_path path = drafted(output);
    const struct volume_file file = file_at(output, &path);
    return output->page_prefix ? SARTRE_OK : output->format->create(&file, error);
}

/* Compares in float32, so that a voxel which --min or --max holds at an end is not counted. */
static void count_clipped(struct output *output, const struct image *pages)
{
    const float low = (float)output->metadata.low, high = (float)output->metadata.high;
    int64_t below = 0, above = 0;
    for (int64_t i = 0; output->metadata.sixteen_bits && i < image_count(pages); i++) {
        below += pages->values[i] < low;
        above += pages->values[i] > high;
    }
    output->clipped[0] += below;
    output->clipped[1] += above;
}

struct writing {
    struct output *output;
    const struct image *pages;
    int first;
};

static sartre_status write_page(void *context, int index, struct error *error)
{
    const struct writing *writing = context;
    struct output *output = writing->output;
    const struct image *pages = writing->pages,
                       page = {pages->columns, pages->rows, 1, image_row(pages, index, 0)};
    const struct page_name name =
        page_name(output->page_prefix, writing->first + index, output->shape.pages);
    const struct long_path path = path_join(output->draft, name.text);
    struct volume_file file = file_at(output, &path);
    file.shape.pages = 1;
    count_clipped(output, &page);
    TRY(output->format->create(&file, error));
    return output->format->write_pages(&file, 0, &page, error);
}

static sartre_status put_pages(void *context, int first, const struct image *pages,
                               struct error *error)
{
    struct output *output = context;
    if (output->page_prefix)
        return threads_try(pages->pages, write_page, &(struct writing){output, pages, first},
                           error);
    const struct long_path path = drafted(output);
    const struct volume_file file = file_at(output, &path);
    count_clipped(output, pages);
    return output->format->write_pages(&file, first, pages, error);
}

/* A voxel's size comes from the geometry's vectors, and a viewer would show their rounding. */
static double tidy(double length)
{
    char text[32];
    snprintf(text, sizeof text, "%.12g", length);
    return strtod(text, NULL);
}

struct page_writer output_writer(struct output *output, struct metadata metadata)
{
    metadata.pixel = tidy(metadata.pixel);
    metadata.spacing = tidy(metadata.spacing);
    output->metadata = metadata;
    return (struct page_writer){begin_image, put_pages, output};
}

sartre_status output_write(struct output *output, const void *bytes, size_t size,
                           struct error *error)
{
    FILE *file = open_draft(output) ? fopen(drafted(output).text, "wb") : NULL;
    if (!file)
        return cannot_write(output->path, error);
    const bool written = fwrite(bytes, 1, size, file) == size;
    return fclose(file) == 0 && written ? SARTRE_OK : cannot_write(output->path, error);
}

static sartre_status commit_file(struct output *output, struct error *error)
{
    const struct long_path whole = drafted(output), wanted = output->place;
    const struct volume_file file = file_at(output, &whole);
    if (output->format && output->format->finish)
        TRY(output->format->finish(&file, error));
    /* A folder cannot be renamed over another, so the old one is swapped into the draft. */
    if (output->replaces && is_own_tree(output, wanted.text) &&
        swap_names(whole.text, wanted.text, path_join(output->draft, "passing").text))
        return SARTRE_OK;
    if (output->replaces ? rename(whole.text, wanted.text) == 0
                         : move_if_free(whole.text, wanted.text))
        return SARTRE_OK;
    output->diverted = (errno == EEXIST || errno == EISDIR || errno == ENOTEMPTY) &&
                       move_beside(whole.text, wanted.text, &output->place);
    return output->diverted ? SARTRE_OK : cannot_write(output->path, error);
}

/* Turns the draft into a spare subfolder, with the permissions that a new folder would get. */
static sartre_status divert_pages(struct output *output, struct error *error)
{
    struct stat usual;
    const struct long_path inside = path_join(output->place.text, "");
    struct long_path spare;
    if (!move_beside(NULL, inside.text, &spare) || stat(spare.text, &usual) != 0 ||
        rename(output->draft, spare.text) != 0)
        return cannot_write(output->path, error);
    chmod(spare.text, usual.st_mode & 07777);
    output->place = spare;
    output->diverted = true;
    return SARTRE_OK;
}

/* A folder that holds other files, but no pages to lose, gets its pages without a stand-in. */
static sartre_status commit_pages(struct output *output, struct error *error)
{
    struct handover handover = {output->place.text, output->page_prefix, output->draft,
                                .replaces = output->replaces};
    struct paths entries = {0};
    const sartre_status status = paths_list_folder(&entries, handover.folder, error);
    bool at_once = entries.count == 0;
    for (int i = 0; i < entries.count; i++)
        at_once |= is_page(output->page_prefix, entries.list[i]);
    paths_free(&entries);
    TRY(status);
    TRY((at_once ? stand_in_hand_over : page_folder_move_in)(&handover, error));
    if (handover.refused)
        return divert_pages(output, error);
    output->removed = handover.removed;
    return SARTRE_OK;
}

sartre_status output_commit(struct output *output, struct error *error)
{
    if (!output->draft[0])
        return SARTRE_OK;
    return (output->page_prefix ? commit_pages : commit_file)(output, error);
}

void output_discard(struct output *output)
{
    if (output->draft[0])
        remove_draft(output->draft);
    if (output->made_folder)
        rmdir(output->place.text); /* which fails, as it should, once it holds committed pages */
    output->draft[0] = 0;
    output->made_folder = false;
}
