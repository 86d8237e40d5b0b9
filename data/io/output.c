#include "data/io/output.h"

#include "data/io/placing.h"
#include "data/io/stand_in.h"
#include "data/threads.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

void output_name(struct output *output, const char *path, const char *page_prefix, bool replaces)
{
    const bool names_folder = path && (!base_name(path)[0] || is_folder(path));
    *output = (struct output){path, names_folder ? page_prefix : NULL,
                              .is_image = page_prefix != NULL, .replaces = replaces};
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
        if (stat(path, &status) == 0 && !S_ISREG(status.st_mode))
            return REFUSE(error, "%s: is not a plain file; write to another name", path);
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

/* A folder holds its own draft, since it may be a disk of its own. */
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
    if (!output->page_prefix || output->sharing == OUTPUT_GUEST || is_folder(output->place.text))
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
        errno == EEXIST && make_folder_beside(taken.text, &output->place);
    return output->diverted ? SARTRE_OK : cannot_write(output->path, error);
}

sartre_status output_claim(struct output *output, const struct file_set *inputs,
                           struct file_set *written, struct error *error)
{
    const char *path = output->path;
    if (output->is_image && !output->page_prefix && !has_tiff_suffix(path))
        return REFUSE(error, "%s: end the name in .tif for one file, or in / for a folder", path);
    if (!output->is_image && !base_name(path)[0])
        return REFUSE(error, "%s: is a folder; give a file's name", path);
    if (!find_place(output)) {
        cannot_write(path, error);
        return SARTRE_BAD_INPUT;
    }
    if (output->page_prefix)
        stand_in_recover(output->place.text);

    struct paths earlier = {0};
    const sartre_status status = check_earlier(output, &earlier, inputs, written, error);
    paths_free(&earlier);
    TRY(status);
    if (!make_folder(output) || !open_draft(output)) {
        cannot_write(path, error);
        return SARTRE_BAD_INPUT;
    }
    rmdir(output->draft);
    output->draft[0] = 0;
    return SARTRE_OK;
}

bool output_writes(const struct output *output, const char *path)
{
    const struct long_path places[] = {path_placed(path), path_followed(path)};
    for (int i = 0; i < COUNT(places); i++) {
        const char *place = places[i].text;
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

static sartre_status begin_image(void *context, struct image shape, struct statistics values,
                                 struct error *error)
{
    struct output *output = context;
    TRY(writer_check_finite(shape, values, error));
    if (output->scale.low == output->scale.high) {
        output->scale.low = values.low;
        output->scale.high = values.high;
    }
    output->writer =
        (struct tiff_writer){.name = output->path, .pages = shape.pages, .scale = output->scale};
    if (output->sharing == OUTPUT_GUEST)
        return SARTRE_OK;
    if (!open_draft(output))
        return cannot_write(output->path, error);
    if (output->page_prefix)
        return SARTRE_OK;
    TRY(tiff_begin(&output->writer, path_join(output->draft, "whole").text, output->path, &shape,
                   &output->scale, error));
    if (output->sharing == OUTPUT_HOST)
        tiff_file_close(&output->writer.file);
    return SARTRE_OK;
}

static sartre_status append(struct output *output, struct tiff_writer *writer,
                            const struct image *pages, struct error *error)
{
    int64_t clipped[2] = {0, 0};
    tiff_count_clipped(&output->scale, pages, clipped);
    output->clipped[0] += clipped[0];
    output->clipped[1] += clipped[1];
    return tiff_append(writer, pages, error);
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
        page_name(output->page_prefix, writing->first + index, output->writer.pages);
    struct tiff_writer writer;
    sartre_status status = tiff_begin(&writer, path_join(output->draft, name.text).text,
                                      output->path, &page, &output->scale, error);
    if (status == SARTRE_OK)
        status = append(output, &writer, &page, error);
    tiff_file_close(&writer.file);
    return status;
}

static sartre_status put_pages(void *context, int first, const struct image *pages,
                               struct error *error)
{
    struct output *output = context;
    if (output->page_prefix)
        return threads_try(pages->pages, write_page, &(struct writing){output, pages, first},
                           error);
    if (output->sharing == OUTPUT_OWN)
        return append(output, &output->writer, pages, error);
    TRY(tiff_reopen(&output->writer, path_join(output->draft, "whole").text, first, pages->pages,
                    error));
    TRY(append(output, &output->writer, pages, error));
    tiff_file_close(&output->writer.file);
    return SARTRE_OK;
}

struct page_writer output_writer(struct output *output, struct tiff_scale scale)
{
    output->scale = scale;
    return (struct page_writer){begin_image, put_pages, output};
}

sartre_status output_write(struct output *output, const void *bytes, size_t size,
                           struct error *error)
{
    FILE *file = open_draft(output) ? fopen(path_join(output->draft, "whole").text, "wb") : NULL;
    if (!file)
        return cannot_write(output->path, error);
    const bool written = fwrite(bytes, 1, size, file) == size;
    return fclose(file) == 0 && written ? SARTRE_OK : cannot_write(output->path, error);
}

static sartre_status commit_file(struct output *output, struct error *error)
{
    const struct long_path whole = path_join(output->draft, "whole"), wanted = output->place;
    if (output->replaces ? rename(whole.text, wanted.text) == 0
                         : move_if_free(whole.text, wanted.text))
        return SARTRE_OK;
    output->diverted = (errno == EEXIST || errno == EISDIR) &&
                       move_beside(whole.text, wanted.text, &output->place);
    return output->diverted ? SARTRE_OK : cannot_write(output->path, error);
}

/* The draft itself becomes a subfolder, with the rights that a new one gets. */
static sartre_status divert_pages(struct output *output, struct error *error)
{
    struct stat usual;
    const struct long_path inside = path_join(output->place.text, "");
    struct long_path spare;
    if (!make_folder_beside(inside.text, &spare) || stat(spare.text, &usual) != 0 ||
        rename(output->draft, spare.text) != 0)
        return cannot_write(output->path, error);
    chmod(spare.text, usual.st_mode & 07777);
    output->place = spare;
    output->diverted = true;
    return SARTRE_OK;
}

/* A folder that is in other use, and has no pages to lose, is spared the stand-in. */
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
    tiff_file_close(&output->writer.file);
    if (!output->draft[0])
        return SARTRE_OK;
    return (output->page_prefix ? commit_pages : commit_file)(output, error);
}

void output_discard(struct output *output)
{
    tiff_file_close(&output->writer.file);
    if (output->draft[0])
        remove_draft(output->draft);
    if (output->made_folder)
        rmdir(output->place.text); /* which fails, as it should, once it holds committed pages */
    output->draft[0] = 0;
    output->made_folder = false;
}
