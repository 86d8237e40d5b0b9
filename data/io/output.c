#include "data/io/output.h"

#include "data/threads.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Room for a folder, a slash and a name. */
struct long_path {
    char text[2 * PATH_MAX];
};

static struct long_path join(const char *folder, const char *name)
{
    struct long_path path;
    snprintf(path.text, sizeof path.text, "%s/%s", folder, name);
    return path;
}

static bool is_page(const struct output *output, const char *path)
{
    const char *name = base_name(path);
    const size_t prefix = strlen(output->page_prefix);
    if (strncmp(name, output->page_prefix, prefix) != 0)
        return false;
    const size_t digits = strspn(name + prefix, "0123456789");
    return digits > 0 && strcmp(name + prefix + digits, ".tif") == 0;
}

/* The files that committing would replace. */
static sartre_status list_earlier(const struct output *output, struct paths *earlier,
                                  struct error *error)
{
    if (!output->page_prefix)
        return access(output->path, F_OK) == 0 ? paths_add(earlier, error, "%s", output->path)
                                               : SARTRE_OK;
    struct paths entries = {0};
    sartre_status status =
        is_folder(output->path) ? paths_list_folder(&entries, output->path, error) : SARTRE_OK;
    for (int i = 0; i < entries.count && status == SARTRE_OK; i++)
        if (is_page(output, entries.list[i]))
            status = paths_add(earlier, error, "%s", entries.list[i]);
    paths_free(&entries);
    return status;
}

static sartre_status check_earlier(const struct output *output, struct paths *earlier, bool force,
                                   const struct paths *inputs, struct error *error)
{
    TRY(list_earlier(output, earlier, error));
    for (int i = 0; i < earlier->count; i++) {
        struct stat status;
        if (paths_hold(inputs, earlier->list[i]))
            return REFUSE(error, "%s: is an input too; write to another name", earlier->list[i]);
        if (stat(earlier->list[i], &status) == 0 && !S_ISREG(status.st_mode))
            return REFUSE(error, "%s: is not a plain file; write to another name",
                          earlier->list[i]);
        if (!force)
            return REFUSE(error, "%s: exists; add --force to replace it", earlier->list[i]);
    }
    return SARTRE_OK;
}

/* A folder holds its own draft, since it may be a disk of its own. */
static bool find_parent(struct output *output)
{
    char folder[PATH_MAX];
    if (snprintf(folder, sizeof folder, "%s", output->path) + 64 > PATH_MAX ||
        strlen(base_name(folder)) > NAME_MAX)
        return errno = ENAMETOOLONG, false;
    if (!output->page_prefix)
        folder[base_name(folder) - folder] = 0;
    return realpath(folder[0] ? folder : ".", output->parent);
}

static bool open_draft(struct output *output)
{
    const int length =
        snprintf(output->draft, sizeof output->draft, "%s/.sartre-XXXXXX", output->parent);
    if (length < (int)sizeof output->draft && mkdtemp(output->draft))
        return true;
    output->draft[0] = 0;
    return false;
}

static sartre_status cannot_write(const struct output *output, struct error *error)
{
    return FAIL(error, "%s: cannot be written (%s); check its folder and the free space",
                output->path, strerror(errno));
}

static bool names_folder(const char *path)
{
    return path[strlen(path) - 1] == '/' || is_folder(path);
}

void output_visit(struct output *output, const char *path, const char *page_prefix)
{
    *output =
        (struct output){path, names_folder(path) ? page_prefix : NULL, .sharing = OUTPUT_GUEST};
}

sartre_status output_make_folder(struct output *output, struct error *error)
{
    if (!output->page_prefix || output->sharing == OUTPUT_GUEST || is_folder(output->path))
        return SARTRE_OK;
    output->made_folder = mkdir(output->path, 0777) == 0;
    return output->made_folder ? SARTRE_OK : cannot_write(output, error);
}

sartre_status output_claim(struct output *output, const char *path, const char *page_prefix,
                           bool force, const struct paths *inputs, struct error *error)
{
    *output = (struct output){.path = path};
    if (!path)
        return SARTRE_OK;
    if (page_prefix && names_folder(path))
        output->page_prefix = page_prefix;
    else if (page_prefix && !has_tiff_suffix(path))
        return REFUSE(error, "%s: end the name in .tif for one file, or in / for a folder", path);
    else if (path[strlen(path) - 1] == '/')
        return REFUSE(error, "%s: is a folder; give a file's name", path);

    struct paths earlier = {0};
    const sartre_status status = check_earlier(output, &earlier, force, inputs, error);
    paths_free(&earlier);
    TRY(status);
    if (output_make_folder(output, error) != SARTRE_OK || !find_parent(output) ||
        !open_draft(output)) {
        cannot_write(output, error);
        return SARTRE_BAD_INPUT;
    }
    rmdir(output->draft);
    output->draft[0] = 0;
    return SARTRE_OK;
}

bool output_collides(const struct output *a, const struct output *b)
{
    if (!a->path || !b->path || strcmp(a->parent, b->parent) != 0)
        return false;
    if (a->page_prefix && b->page_prefix)
        return strcmp(a->page_prefix, b->page_prefix) == 0;
    return strcmp(base_name(a->path), base_name(b->path)) == 0;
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
        return cannot_write(output, error);
    if (output->page_prefix)
        return SARTRE_OK;
    TRY(tiff_begin(&output->writer, join(output->draft, "whole").text, output->path, &shape,
                   &output->scale, error));
    if (output->sharing == OUTPUT_HOST)
        tiff_file_close(&output->writer.file);
    return SARTRE_OK;
}

struct writing {
    const struct output *output;
    const struct image *pages;
    int first;
};

static sartre_status write_page(void *context, int index, struct error *error)
{
    const struct writing *writing = context;
    const struct output *output = writing->output;
    const struct image *pages = writing->pages,
                       page = {pages->columns, pages->rows, 1, image_row(pages, index, 0)};
    char name[64];
    snprintf(name, sizeof name, "%s%0*d.tif", output->page_prefix,
             output->writer.pages > 10000 ? 6 : 4, writing->first + index);
    struct tiff_writer writer;
    sartre_status status = tiff_begin(&writer, join(output->draft, name).text, output->path, &page,
                                      &output->scale, error);
    if (status == SARTRE_OK)
        status = tiff_append(&writer, &page, error);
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
        return tiff_append(&output->writer, pages, error);
    TRY(tiff_reopen(&output->writer, join(output->draft, "whole").text, first, pages->pages,
                    error));
    TRY(tiff_append(&output->writer, pages, error));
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
    FILE *file = open_draft(output) ? fopen(join(output->draft, "whole").text, "wb") : NULL;
    if (!file)
        return cannot_write(output, error);
    const bool written = fwrite(bytes, 1, size, file) == size;
    return fclose(file) == 0 && written ? SARTRE_OK : cannot_write(output, error);
}

static sartre_status commit_pages(struct output *output, struct paths *earlier, struct paths *pages,
                                  struct error *error)
{
    TRY(list_earlier(output, earlier, error));
    TRY(paths_list_folder(pages, output->draft, error));
    for (int i = 0; i < earlier->count; i++)
        if (unlink(earlier->list[i]) != 0)
            return cannot_write(output, error);
    for (int i = 0; i < pages->count; i++)
        if (rename(pages->list[i], join(output->path, base_name(pages->list[i])).text) != 0)
            return cannot_write(output, error);
    return SARTRE_OK;
}

sartre_status output_commit(struct output *output, struct error *error)
{
    tiff_file_close(&output->writer.file);
    if (!output->draft[0])
        return SARTRE_OK;
    if (!output->page_prefix)
        return rename(join(output->draft, "whole").text, output->path) == 0
                   ? SARTRE_OK
                   : cannot_write(output, error);
    struct paths earlier = {0}, pages = {0};
    const sartre_status status = commit_pages(output, &earlier, &pages, error);
    paths_free(&earlier);
    paths_free(&pages);
    return status;
}

void output_discard(struct output *output)
{
    struct paths files = {0};
    struct error ignored;
    tiff_file_close(&output->writer.file);
    if (output->draft[0] && paths_list_folder(&files, output->draft, &ignored) == SARTRE_OK) {
        for (int i = 0; i < files.count; i++)
            unlink(files.list[i]);
        rmdir(output->draft);
    }
    paths_free(&files);
    if (output->made_folder)
        rmdir(output->path); /* which fails, as it should, once it holds committed pages */
    output->draft[0] = 0;
    output->made_folder = false;
}
